/** `sft.data` as spans. A resume reads no row again unless the evaluation has changed, and tokenizes none unless the rows have. */

import { basename, join } from 'node:path';
import { at, type Message } from '@temperkit/core';
import type { Conversation } from '@temperkit/data';
import {
  type ConversationFile,
  packConversations,
  promptsIn,
  type ReadContext,
  readConversationFile,
} from '../../data/conversations.ts';
import { eachRow, watchedReading } from '../../data/each-row.ts';
import type { EvaluationTasks } from '../../data/evaluation-tasks.ts';
import { contentDigest } from '../../data/identity.ts';
import type { Leak } from '../../data/left-out.ts';
import { type Previews, previewsOf } from '../../data/previews.ts';
import { limitOf, requireSomeRows } from '../../data/report.ts';
import { longestReplyIn, type SftSpan, SpanPacker, unpackSpans } from '../../data/spans.ts';
import { askerOf, withValidation } from '../../data/validation.ts';
import type { DataReport } from '../../results/summary.ts';
import { promptKey } from '../../settings/template.ts';
import type { Inputs } from '../shared/stage.ts';
import type { SftSettings } from './schema.ts';

const [KEY, VALIDATION_KEY] = ['sft.data', 'sft.validation'];

/** All in a model's folder that a chat format is made from. */
const FORMAT_FILES = [
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
  'generation_config.json',
  'config.json',
];

export interface SftData {
  spans: SftSpan[];
  digest: string;
  /** Those of `sft.validation`. */
  validation: { spans: SftSpan[]; digest: string; asked: Message[][] } | undefined;
  longestReply: number;
  reports: DataReport[];
  previews: Previews;
  /** For each file, what the trained replies answer. */
  readPrompts(): Promise<{ file: string; prompts: Message[][] }[]>;
  /** All that decides the above. */
  facts: unknown[];
  /** If not, `facts` do not decide its images. */
  isAllText: boolean;
}

const idOf = ({ messages, metadata }: Conversation): string => contentDigest([messages, metadata]);

async function findLeaks(files: readonly ConversationFile[], evaluation: EvaluationTasks, context: ReadContext) {
  const leaks: Leak[] = [];
  for (const { file, rows } of files) {
    await eachRow(rows, { activity: 'checking', file }, context, (row) => {
      if (evaluation.has(row))
        leaks.push({ id: idOf(row), isHoldOut: promptsIn(row.messages).some(evaluation.isHoldOut) });
    });
  }
  return leaks;
}

async function pack(
  key: string,
  files: readonly ConversationFile[],
  isHeld: (row: Conversation) => boolean,
  context: ReadContext,
) {
  const packer = new SpanPacker();
  const results = [];
  for (const file of files) results.push(await packConversations(file, { key, packer, isHeld }, context));
  const reports = results.map(({ report }) => report);
  requireSomeRows(reports, context.limit.name);
  return { packed: packer.finish(), reports, kept: results.map(({ kept }) => kept) };
}

const keptRows = (files: readonly ConversationFile[], kept: readonly number[][]): Conversation[] =>
  files.flatMap(({ rows }, index) => at(kept, index).map((position) => at(rows, position)));

export async function loadSftData(inputs: Inputs, sft: SftSettings): Promise<SftData> {
  const { recipe, info, template, evaluation, leftOut, cache } = inputs;
  const { data = [], validation, map, encoding } = sft;
  const context = { ...inputs, limit: limitOf('sft.maxTokens', sft.maxTokens, info.contextLength) };
  // An image may change or move while the file that names it stays the same.
  let isAllText = true;
  const readOne = async (file: string): Promise<ConversationFile> => {
    const read = await readConversationFile(file, { map, encoding, ...watchedReading(file, context) });
    if (read.hasImages) isAllText = false;
    return read;
  };
  const readAll = async (): Promise<ConversationFile[]> => {
    const files = [];
    for (const file of data) files.push(await readOne(file));
    return files;
  };
  let reading: Promise<ConversationFile[]> | undefined;
  const read = (): Promise<ConversationFile[]> => {
    reading ??= readAll();
    return reading;
  };
  const divide = (files: readonly ConversationFile[]) =>
    withValidation(files, {
      validation,
      key: VALIDATION_KEY,
      read: readOne,
      promptsOf: (row: Conversation) => promptsIn(row.messages),
    });

  // A file's name may decide its format.
  const identify = async (file: string) => [basename(file), await cache.contentOf(file)];
  const rows = [await Promise.all(data.map(identify)), map, encoding];
  const leaks = await cache.remember(
    'sft-leaks',
    [rows, evaluation.digest],
    async () => findLeaks(await read(), evaluation, context),
    () => isAllText,
  );
  const ids = leftOut.choose(KEY, leaks);
  const format = await Promise.all(FORMAT_FILES.map((name) => cache.contentOf(join(info.directory, name))));
  const held = validation && [
    typeof validation === 'string' ? await identify(validation) : validation,
    evaluation.digest,
  ];
  const facts = [
    rows,
    [...ids],
    held,
    format,
    template,
    recipe.model.templateVariables,
    context.limit.tokens,
    ...promptKey(recipe.model),
  ];
  const { train, validated, asked, longestReply, previews } = await cache.remember(
    'sft',
    [...facts, 'with previews'],
    async () => {
      const parts = await divide(await read());
      const isAsked = askerOf(parts.asked);
      const isHeld = (row: Conversation): boolean => (ids.size > 0 && ids.has(idOf(row))) || isAsked(row.messages);
      const train = await pack(KEY, parts.train, isHeld, context);
      const validated = await pack(VALIDATION_KEY, parts.validation, (row) => evaluation.hasTest(row), context);
      const previews = previewsOf('sft', keptRows(parts.train, train.kept), keptRows(parts.validation, validated.kept));
      return { train, validated, asked: parts.asked, longestReply: longestReplyIn(train.packed.mask), previews };
    },
    () => isAllText,
  );
  // The rows' text takes more memory than all else that a run keeps of them.
  reading = undefined;

  // A file may have moved since its report was cached.
  const files = [...data, ...(typeof validation === 'string' ? [validation] : [])];
  const placed = (report: DataReport): DataReport => ({
    ...report,
    file:
      files.find((file) => file === report.file) ??
      files.find((file) => basename(file) === basename(report.file)) ??
      report.file,
  });
  return {
    spans: unpackSpans(train.packed),
    digest: train.packed.digest,
    validation: validation
      ? { spans: unpackSpans(validated.packed), digest: validated.packed.digest, asked }
      : undefined,
    longestReply,
    previews,
    reports: [...train.reports, ...validated.reports].map(placed),
    readPrompts: async () =>
      (await divide(await readAll())).train.map(({ file, rows }, index) => ({
        file,
        prompts: at(train.kept, index).flatMap((position) => promptsIn(at(rows, position).messages)),
      })),
    facts,
    isAllText,
  };
}
