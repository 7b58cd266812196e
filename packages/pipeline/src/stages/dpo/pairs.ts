/** `dpo.data` and `dpo.validation` as tokens. */
import { type ChatFormat, encodeConversation, type TrainingSpan } from '@temperkit/chat';
import { at, InputError, sum } from '@temperkit/core';
import { type Preference, readPreferences } from '@temperkit/data';
import type { ReadContext } from '../../data/conversations.ts';
import { eachRow, watchedReading } from '../../data/each-row.ts';
import type { Leak } from '../../data/left-out.ts';
import type { PreviewRow } from '../../data/previews.ts';
import { holdOut, limitOf, requireSomeRows, startReport, unlessSkipped } from '../../data/report.ts';
import { promptDigest } from '../../data/task-files.ts';
import { declaredTools } from '../../data/tools.ts';
import { askerOf, withValidation } from '../../data/validation.ts';
import type { DataReport } from '../../results/summary.ts';
import type { Inputs } from '../shared/stage.ts';
import type { DpoSettings } from './schema.ts';

export type Pair = Record<'chosen' | 'rejected', TrainingSpan>;

type PairFile = Pick<DataReport, 'file' | 'skipped' | 'unused'> & { rows: Preference[] };

export interface PairSet {
  pairs: Pair[];
  /** Each pair's prompt and chosen reply. */
  chosen: PreviewRow[];
  reports: DataReport[];
}

/** Only what follows the prompt is compared, so the prompt's own replies are context. */
function encodeSide(format: ChatFormat, row: Preference, side: keyof Pair): TrainingSpan {
  const prompt = row.prompt.map((turn) => (turn.role === 'assistant' ? { ...turn, weight: 0 as const } : turn));
  const tools = declaredTools([...prompt, ...row.chosen, ...row.rejected], row.metadata?.tools);
  const [span, ...others] = encodeConversation(format, [...prompt, ...row[side]], { tools });
  if (span && others.length === 0) return span;
  throw new InputError(`the chat template does not write its ${side} turns as one sequence.`);
}

async function encode(
  key: string,
  files: readonly PairFile[],
  isHeld: (row: Preference) => boolean,
  context: ReadContext,
): Promise<PairSet> {
  const { format, limit } = context;
  const set: PairSet = { pairs: [], reports: [], chosen: [] };
  for (const read of files) {
    const report = startReport(key, read, limit);
    await eachRow(read.rows, { activity: 'tokenizing', file: read.file }, context, (row) => {
      if (isHeld(row)) return holdOut(report, row.line);
      const pair = unlessSkipped(report, row.line, () => ({
        chosen: encodeSide(format, row, 'chosen'),
        rejected: encodeSide(format, row, 'rejected'),
      }));
      if (!pair) return;
      const lengths = [pair.chosen.tokens.length, pair.rejected.tokens.length];
      if (Math.max(...lengths) > limit.tokens) return void report.overLong.push(row.line);
      set.pairs.push(pair);
      set.chosen.push({ messages: [...row.prompt, ...row.chosen], metadata: row.metadata });
      report.rows++;
      report.tokens += sum(lengths);
    });
    set.reports.push(report);
  }
  requireSomeRows(set.reports, limit.name);
  return set;
}

export async function loadPairs(inputs: Inputs, dpo: DpoSettings): Promise<Record<'train' | 'validation', PairSet>> {
  const { evaluation, leftOut, info } = inputs;
  const { map, encoding, validation } = dpo;
  const context = { ...inputs, limit: limitOf('dpo.maxTokens', dpo.maxTokens, info.contextLength) };
  const read = async (file: string): Promise<PairFile> => {
    const { pairs: rows, ...rest } = await readPreferences(file, { map, encoding, ...watchedReading(file, context) });
    return { ...rest, file, rows };
  };
  const asked = ({ prompt: messages, metadata }: Preference) => ({ messages, metadata });
  const files: PairFile[] = [];
  const leaks: Leak[] = [];
  for (const file of dpo.data) {
    files.push(await read(file));
    await eachRow(at(files, files.length - 1).rows, { activity: 'checking', file }, context, (row) => {
      if (evaluation.has(asked(row))) leaks.push({ id: promptDigest(row.prompt), isHoldOut: false });
    });
  }
  const ids = leftOut.choose('dpo.data', leaks);
  const parts = await withValidation(files, {
    validation,
    key: 'dpo.validation',
    read,
    promptsOf: (row: Preference) => [row.prompt],
  });
  const isAsked = askerOf(parts.asked);
  const isHeld = (row: Preference): boolean => ids.has(promptDigest(row.prompt)) || isAsked(row.prompt);
  return {
    train: await encode('dpo.data', parts.train, isHeld, context),
    validation: await encode('dpo.validation', parts.validation, (row) => evaluation.hasTest(asked(row)), context),
  };
}
