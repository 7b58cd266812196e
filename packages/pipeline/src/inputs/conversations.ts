import { type ChatFormat, encodeConversation, type TrainingSpan } from '@temperkit/chat';
import { readConversations } from '@temperkit/data';
import type { Recipe } from '../recipe/schema.ts';
import type { DataReport } from '../summary.ts';
import { type Limit, requireRows, unlessSkipped } from './report.ts';

export interface ReadContext {
  format: ChatFormat;
  limit: Limit;
  signal: AbortSignal | undefined;
}

/** One SFT file as spans. An over-long conversation is dropped whole: cut short, it would teach the model not to end. */
export async function loadSpans(
  file: string,
  { map, encoding }: NonNullable<Recipe['sft']>,
  { format, limit, signal }: ReadContext,
): Promise<{ spans: TrainingSpan[]; report: DataReport }> {
  const { conversations, skipped } = await readConversations(file, { map, encoding, signal });
  const report: DataReport = { key: 'sft.data', file, rows: 0, tokens: 0, limit: limit.tokens, overLong: [], skipped };
  const spans: TrainingSpan[] = [];
  for (const { messages, line } of conversations) {
    const encoded = unlessSkipped(report, line, () => encodeConversation(format, messages));
    if (!encoded) continue;
    if (encoded.length === 0) report.skipped.push({ line, reason: 'no reply in it follows a prompt.' });
    else if (encoded.some(({ tokens }) => tokens.length > limit.tokens)) report.overLong.push(line);
    else {
      report.rows++;
      for (const { tokens } of encoded) report.tokens += tokens.length;
      spans.push(...encoded);
    }
  }
  requireRows(report, limit.name);
  return { spans, report };
}
