/** Which weights Muon steps, and in what blocks. Embeddings, the head and vectors stay with AdamW. */
import type { ParameterSpec } from '../models/architecture.ts';

export const takesMuon = ({ role }: ParameterSpec): boolean => role === 'projection' || role === 'router';

/**
 * The rows of each block that is orthogonalised on its own. Stacking is only for speed, so each of the file's matrices
 * is a block, and so is each expert's adapter. Queries, keys and values have a block for each head.
 */
export function muonBlocks({ parts, experts = 1 }: ParameterSpec): Int32Array {
  const expertsInPart = Math.max(1, experts / parts.length);
  const blocks = parts.flatMap(({ rows, headRows = rows / expertsInPart }) =>
    Array.from({ length: rows / headRows }, () => headRows),
  );
  return Int32Array.from(blocks);
}
