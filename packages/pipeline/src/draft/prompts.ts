/** The prompts that a draft head's training samples answer. None is held out for validation or for the test. */

import { encodePrompt } from '@temperkit/chat';
import { type Message, sum, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { readTasks } from '@temperkit/data';
import type { InputCache } from '../inputs/cache.ts';
import type { ReadContext } from '../inputs/conversations.ts';
import type { Domain } from '../inputs/domain.ts';
import { eachRow, watchedReading } from '../inputs/each-row.ts';
import type { EvaluationTasks } from '../inputs/evaluation-tasks.ts';
import type { Leak, LeftOut } from '../inputs/left-out.ts';
import { holdOut, requireRows, startReport, unlessSkipped } from '../inputs/report.ts';
import type { SftData } from '../inputs/sft-data.ts';
import { promptDigest, type TaskFile } from '../inputs/task-files.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { DataReport } from '../summary.ts';

export interface DraftPrompts {
  /** A task of a domain is attempted in that domain's way, with its tools. The rest get one plain reply. */
  all: { task: Task; domain?: Domain }[];
  digest: string;
  /** Their mean length. */
  tokens: number;
  reports: DataReport[];
}

interface Sources {
  domains: readonly Domain[];
  sft: SftData;
  evaluation: EvaluationTasks;
  leftOut: LeftOut;
  cache: InputCache;
}

interface PromptFile extends Pick<TaskFile, 'file' | 'skipped' | 'unused'> {
  rows: { messages: Message[]; line: number }[];
}

const KEY = 'draft.data';

function fromDomains(domains: readonly Domain[]): DraftPrompts | undefined {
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
    if (report.heldOut === 0) requireRows(report, limit.name);
    reports.push(report);
  }
  if (kept.size === 0) for (const report of reports) requireRows(report, limit.name);
  const prompts = [...kept.values()];
  return {
    all: prompts.map(({ messages }, index) => ({ task: { id: String(index), messages } })),
    digest: digest(prompts.map(({ tokens }) => tokens)),
    tokens: sum(prompts.map(({ tokens }) => tokens.length)) / prompts.length,
    reports,
  };
}

/** These files have their reports already, and their rows are no evaluation's. */
function fromSft({ sft, cache }: Sources, context: ReadContext): Promise<DraftPrompts> {
  return cache.remember('draft', [sft.facts, context.limit.tokens], async () => {
    const files = (await sft.readPrompts())
      .filter(({ prompts }) => prompts.length > 0)
      .map(({ file, prompts }) => ({ file, rows: prompts.map((messages) => ({ messages, line: 0 })), skipped: [] }));
    return { ...(await fromFiles(files, new Set(), context)), reports: [] };
  });
}

export async function loadDraftPrompts(
  { data, map, encoding }: NonNullable<Recipe['draft']>,
  sources: Sources,
  context: ReadContext,
): Promise<DraftPrompts> {
  if (!data) return fromDomains(sources.domains) ?? fromSft(sources, context);
  const { evaluation, leftOut } = sources;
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
