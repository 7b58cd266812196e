/** A domain's tasks as its files hold them, before any is checked or dropped. */

import { deriveSeed, type Environment, InputError, imagesOf, type Message, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { readTasks } from '@temperkit/data';
import type { BuiltInEnvironment } from '@temperkit/environments';
import type { DataReport } from '../results/summary.ts';
import type { DomainSettings, Split } from '../settings/common.ts';
import { type Watchers, watchedReading } from './each-row.ts';

export interface TaskFile {
  file: string;
  tasks: (Task & { line: number })[];
  skipped: DataReport['skipped'];
  /** The columns and message keys that the reader had no use for. */
  unused?: string[];
}

/** What an environment file's `generate` export is given. */
export interface GenerateRequest {
  count: number;
  seed: number;
  /** A generator with few tasks to draw from should keep some for each. */
  split: Split;
}

/** What an environment adds to the reading of its tasks. */
export interface TaskSource extends Pick<BuiltInEnvironment, 'cluster' | 'readTasks'> {
  environment: Environment;
  generate(request: GenerateRequest): Promise<Task[]>;
}

export type TaskFiles = Partial<Record<Split, TaskFile>>;

const callsIn = (message: Message): string[] =>
  message.role === 'assistant'
    ? (message.tool_calls ?? []).flatMap(({ function: call }) => [call.name, call.arguments])
    : [];

/** Equal for two prompts that say the same. */
const promptKey = (messages: readonly Message[]): string =>
  JSON.stringify(
    messages.map((message) => [
      message.role,
      message.content,
      ...callsIn(message),
      ...imagesOf(message).map(({ hash }) => hash),
    ]),
  );

/** Reads the files of `splits`, and the validation and test tasks in any case, since training must stay clear of them. */
export async function readTaskFiles(
  name: string,
  settings: DomainSettings,
  splits: readonly Split[],
  watchers: Watchers,
  source?: TaskSource,
): Promise<TaskFiles> {
  const { map, encoding, cluster = source?.cluster, holdOut, generate } = settings;
  const files: TaskFiles = {};
  for (const split of ['train', 'validation', 'test'] as const) {
    const count = generate?.[split];
    const isUsed = splits.includes(split);
    const isRead = isUsed || split !== 'train';
    if (count && source && isRead) {
      // Kept to 31 bits, for a user's generator that has its own source of random numbers.
      const tasks = await source.generate({ count, seed: deriveSeed(generate.seed, split) % 2 ** 31, split });
      const numbered = tasks.map((task, index) => ({ ...task, line: index + 1 }));
      files[split] = { file: `domains.${name}.generate.${split}`, tasks: numbered, skipped: [] };
      if (cluster && isUsed) requireClusters(name, cluster, files[split]);
    }
    const file = settings[split];
    const isShared = split === 'train' && holdOut;
    if (!file || !(isShared || isRead)) continue;
    const options = { map, encoding, ...watchedReading(file, watchers) };
    const read = { file, ...(await (source?.readTasks ?? readTasks)(file, options)) };
    if (cluster && (isShared || (isUsed && split !== 'train'))) requireClusters(name, cluster, read);
    Object.assign(files, isShared ? divide(name, read, holdOut, cluster) : { [split]: read });
  }
  return files;
}

function requireClusters(name: string, cluster: string, { file, tasks }: TaskFile): void {
  const task = tasks.find(({ metadata }) => (metadata?.[cluster] ?? '') === '');
  if (!task) return;
  const columns = Object.keys(task.metadata ?? {}).join(', ') || 'none';
  throw new InputError(
    `${file} line ${task.line}: no value in the "${cluster}" column (its spare columns: ${columns}). ` +
      `Add one, or change domains.${name}.cluster.`,
  );
}

/**
 * Fills the test and then the validation with whole clusters, or else with all copies of a prompt.
 * They are taken in the order of their hashes, so the order of the file plays no part.
 */
function divide(
  name: string,
  all: TaskFile,
  holdOut: NonNullable<DomainSettings['holdOut']>,
  cluster?: string,
): TaskFiles {
  const groups = new Map<string, Task[]>();
  for (const task of all.tasks) {
    const key = cluster ? JSON.stringify(task.metadata?.[cluster]) : promptKey(task.messages);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(task);
  }
  const left = [...groups]
    .map(([key, tasks]) => ({ rank: deriveSeed(holdOut.seed, 'hold-out', key), tasks }))
    .sort((a, b) => a.rank - b.rank);
  const partOf = (chosen: Set<Task>) => ({ ...all, tasks: all.tasks.filter((task) => chosen.has(task)) });

  const files: TaskFiles = {};
  for (const split of ['test', 'validation'] as const) {
    const share = holdOut[split];
    if (!share) continue;
    const wanted = Math.max(1, Math.round(share * all.tasks.length));
    const chosen = new Set<Task>();
    while (chosen.size < wanted && left.length > 0) for (const task of left.pop()?.tasks ?? []) chosen.add(task);
    files[split] = { ...partOf(chosen), skipped: [] };
  }
  if (left.length > 0) return { ...files, train: partOf(new Set(left.flatMap(({ tasks }) => tasks))) };
  throw new InputError(
    `domains.${name}.holdOut leaves nothing to train on: ${all.file} has only ${groups.size} different ` +
      `${cluster ? `values of "${cluster}"` : 'prompts'}. Add tasks, or lower the shares.`,
  );
}

/** A short stand-in for `promptKey`, for sets of many prompts. */
export const promptDigest = (messages: readonly Message[]): string => digest([promptKey(messages)]);
