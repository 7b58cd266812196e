/** The prompts that a draft head's training samples answer. None is held out for validation or for the test. */

import { encodePrompt } from '@temperkit/chat';
import { imagesOf, type Message, sum, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { readTasks } from '@temperkit/data';
import type { InputCache } from '../../data/cache.ts';
import type { ReadContext } from '../../data/conversations.ts';
import { eachRow, watchedReading } from '../../data/each-row.ts';
import type { Leak } from '../../data/left-out.ts';
import { holdOut, requireSomeRows, startReport, unlessSkipped } from '../../data/report.ts';
import { promptDigest, type TaskFile } from '../../data/task-files.ts';
import type { RecipeDomain } from '../../domains/domain.ts';
import type { DataReport } from '../../results/summary.ts';
import type { SftData } from '../sft/data.ts';
import type { Inputs } from '../shared/stage.ts';
import type { DraftSettings } from './schema.ts';

export interface DraftPrompts {
  /** A task of a domain is attempted in that domain's way, with its tools. The rest get one plain reply. */
  all: { task: Task; domain?: RecipeDomain }[];
  digest: string;
  /** Their mean length. */
  tokens: number;
  reports: DataReport[];
}

interface PromptFile extends Pick<TaskFile, 'file' | 'skipped' | 'unused'> {
  rows: { messages: Message[]; line: number }[];
}

const KEY = 'draft.data';

function fromDomains(domains: readonly RecipeDomain[]): DraftPrompts | undefined {
  const sets = domains.flatMap((domain) => (domain.train ? [{ domain, ...domain.train }] : []));
  if (sets.length === 0) return undefined;
  const all = sets.flatMap(({ domain, tasks }) => tasks.map((task) => ({ task, domain })));
  return {
    all,
    digest: digest(sets.map((set) => [set.digest, set.domain.agent?.settings])),
    tokens: sum(sets.map(({ promptTokens, tasks }) => promptTokens * tasks.length)) / all.length,
    reports: [],
  };
}

async function fromFiles(
  files: readonly PromptFile[],
  leftOut: ReadonlySet<string>,
  context: ReadContext,
): Promise<DraftPrompts> {
  const { format, limit } = context;
  const kept = new Map<string, { messages: Message[]; tokens: number[] }>();
  const reports: DataReport[] = [];
  for (const read of files) {
    const report = startReport(KEY, read, limit);
    await eachRow(read.rows, { activity: 'tokenizing', file: read.file }, context, ({ messages, line }) => {
      const id = promptDigest(messages);
      if (leftOut.has(id)) return holdOut(report, line);
      const tokens = unlessSkipped(report, line, () => encodePrompt(format, messages).tokens);
      if (!tokens) return;
      if (tokens.length > limit.tokens) return void report.overLong.push(line);
      kept.set(id, { messages, tokens });
      report.rows++;
      report.tokens += tokens.length;
    });
    reports.push(report);
  }
  requireSomeRows(reports, limit.name);
  const prompts = [...kept.values()];
  return {
    all: prompts.map(({ messages }, index) => ({ task: { id: String(index), messages } })),
    digest: digest(
      prompts.flatMap(({ messages, tokens }) => [tokens, ...messages.flatMap(imagesOf).map(({ hash }) => hash)]),
    ),
    tokens: sum(prompts.map(({ tokens }) => tokens.length)) / prompts.length,
    reports,
  };
}

/** These files have their reports already, and their rows are no evaluation's. */
function fromSft(sft: SftData | undefined, cache: InputCache, context: ReadContext): Promise<DraftPrompts> {
  return cache.remember(
    'draft',
    [sft?.facts, context.limit.tokens],
    async () => {
      const files = ((await sft?.readPrompts()) ?? [])
        .filter(({ prompts }) => prompts.length > 0)
        .map(({ file, prompts }) => ({ file, rows: prompts.map((messages) => ({ messages, line: 0 })), skipped: [] }));
      return { ...(await fromFiles(files, new Set(), context)), reports: [] };
    },
    () => sft?.isAllText ?? true,
  );
}

export async function loadDraftPrompts(
  inputs: Inputs,
  { data, map, encoding }: DraftSettings,
  sft: SftData | undefined,
): Promise<DraftPrompts> {
  const { domains, evaluation, leftOut, cache } = inputs;
  const context = { ...inputs, limit: inputs.promptLimit };
  if (!data) return fromDomains(domains) ?? fromSft(sft, cache, context);
  const files: PromptFile[] = [];
  const leaks: Leak[] = [];
  for (const file of data) {
    const { tasks, ...read } = await readTasks(file, { map, encoding, ...watchedReading(file, context) });
    files.push({ ...read, file, rows: tasks });
    await eachRow(tasks, { activity: 'checking', file }, context, (task) => {
      if (evaluation.has(task))
        leaks.push({ id: promptDigest(task.messages), isHoldOut: evaluation.isHoldOut(task.messages) });
    });
  }
  return fromFiles(files, leftOut.choose(KEY, leaks), context);
}
