/** `sft.data` as spans. A resume reads no row again unless the evaluation has changed, and tokenizes none unless the rows have. */

import { basename, join } from 'node:path';
import { at, InputError, type Message } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { type Conversation, readConversations } from '@temperkit/data';
import { longestReplyIn } from '../recipe/reply-cap.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { DataReport } from '../summary.ts';
import type { InputCache } from './cache.ts';
import { type ConversationFile, packConversations, promptsIn, type ReadContext } from './conversations.ts';
import { eachRow, watchedReading } from './each-row.ts';
import type { EvaluationTasks } from './evaluation-tasks.ts';
import type { Leak, LeftOut } from './left-out.ts';
import { requireRows, whyNoRows } from './report.ts';
import { type SftSpan, SpanPacker, unpackSpans } from './spans.ts';

const KEY = 'sft.data';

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
  longestReply: number;
  reports: DataReport[];
  /** For each file, what the trained replies answer. */
  readPrompts(): Promise<{ file: string; prompts: Message[][] }[]>;
  /** All that decides the above. */
  facts: unknown[];
}

export interface SftSources {
  /** The model's folder, and what identifies the template that the recipe names. */
  model: { directory: string; template: string | undefined };
  evaluation: EvaluationTasks;
  leftOut: LeftOut;
  cache: InputCache;
}

const idOf = ({ messages, metadata }: Conversation): string => digest([messages, metadata]);

async function findLeaks(files: readonly ConversationFile[], evaluation: EvaluationTasks, context: ReadContext) {
  const leaks: Leak[] = [];
  for (const { file, conversations } of files) {
    await eachRow(conversations, { activity: 'checking', file }, context, (row) => {
      if (evaluation.has(row))
        leaks.push({ id: idOf(row), isHoldOut: promptsIn(row.messages).some(evaluation.isHoldOut) });
    });
  }
  return leaks;
}

async function pack(files: readonly ConversationFile[], leftOut: ReadonlySet<string>, context: ReadContext) {
  const packer = new SpanPacker();
  const isHeld = (row: Conversation): boolean => leftOut.size > 0 && leftOut.has(idOf(row));
  const results = [];
  for (const file of files) {
    const result = await packConversations(file, { key: KEY, packer, isHeld }, context);
    // A file of nothing but evaluation tasks does no harm beside others.
    if (result.report.heldOut === 0) requireRows(result.report, context.limit.name);
    results.push(result);
  }
  if (results.length > 0 && results.every(({ report }) => report.rows === 0)) {
    throw new InputError(results.map(({ report }) => whyNoRows(report, context.limit.name)).join('\n'));
  }
  const packed = packer.finish();
  return { packed, results, longestReply: longestReplyIn(packed.mask) };
}

export async function loadSftData(
  { sft, model: { templateVariables } }: Recipe,
  { model, evaluation, leftOut, cache }: SftSources,
  context: ReadContext,
): Promise<SftData> {
  const { data = [], map, encoding } = sft ?? {};
  const readAll = async (): Promise<ConversationFile[]> => {
    const files = [];
    for (const file of data)
      files.push({ file, ...(await readConversations(file, { map, encoding, ...watchedReading(file, context) })) });
    return files;
  };
  let reading: Promise<ConversationFile[]> | undefined;
  const read = (): Promise<ConversationFile[]> => {
    reading ??= readAll();
    return reading;
  };

  // A file's name may decide its format.
  const names = data.map((file) => basename(file));
  const rows = [names, await Promise.all(data.map(cache.contentOf)), map, encoding];
  const leaks = await cache.remember('sft-leaks', [rows, evaluation.digest], async () =>
    findLeaks(await read(), evaluation, context),
  );
  const ids = leftOut.choose(KEY, leaks);
  const format = await Promise.all(FORMAT_FILES.map((name) => cache.contentOf(join(model.directory, name))));
  const facts = [rows, [...ids], format, model.template, templateVariables, context.limit.tokens];
  const { packed, results, longestReply } = await cache.remember('sft', facts, async () =>
    pack(await read(), ids, context),
  );
  // The rows' text takes more memory than all else that a run keeps of them.
  reading = undefined;

  return {
    spans: unpackSpans(packed),
    digest: packed.digest,
    longestReply,
    reports: results.map(({ report }, index) => ({ ...report, file: at(data, index) })),
    readPrompts: async () =>
      (await readAll()).map(({ file, conversations }, index) => ({
        file,
        prompts: at(results, index).kept.flatMap((position) => promptsIn(at(conversations, position).messages)),
      })),
    facts,
  };
}
