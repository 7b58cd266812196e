import { encodePrompt } from '@temperkit/chat';
import { InputError, type Reward, type Task } from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { digest } from '../digest.ts';
import type { DomainSettings } from '../recipe/schema.ts';
import type { DataReport, Split } from '../summary.ts';
import type { ReadContext } from './conversations.ts';
import { type Grader, loadGrader } from './grader.ts';
import { requireRows, unlessSkipped } from './report.ts';
import type { RangeWatch } from './reward-range.ts';

/** The usable tasks of one file. */
export interface TaskSet {
  split: Split;
  tasks: Task[];
  /** Of what the model and the grader see, so the file may be moved or saved in another format. */
  digest: string;
  /** The mean length of a prompt. */
  promptTokens: number;
  report: DataReport;
}

/** It has the splits that the run reads, and no others. */
export interface Domain extends Grader, Partial<Record<Split, TaskSet>> {
  name: string;
  settings: DomainSettings;
  isCorrect(reward: Reward): boolean;
  clusterOf(task: Task): string;
}

export async function loadDomain(
  name: string,
  settings: DomainSettings,
  splits: readonly Split[],
  context: ReadContext & RangeWatch,
): Promise<Domain> {
  const { cluster, passReward } = settings;
  const domain: Domain = {
    ...(await loadGrader(settings, context)),
    name,
    settings,
    isCorrect: (reward) => reward !== null && reward >= passReward,
    clusterOf: (task) => (cluster ? JSON.stringify(task.metadata?.[cluster]) : task.id),
  };
  for (const split of splits) {
    const file = settings[split];
    if (file) domain[split] = await loadTasks(domain, split, file, context);
  }
  return domain;
}

async function loadTasks(
  { name, settings, environment }: Domain,
  split: Split,
  file: string,
  { format, limit, signal }: ReadContext,
): Promise<TaskSet> {
  const { map, encoding, cluster, reward } = settings;
  const { tasks: all, skipped } = await readTasks(file, { map, encoding, signal });
  const report: DataReport = {
    key: `domains.${name}.${split}`,
    file,
    rows: 0,
    tokens: 0,
    limit: limit.tokens,
    overLong: [],
    skipped,
  };
  const tasks: Task[] = [];
  const digests: string[] = [];
  for (const task of all) {
    const { id, line, answer, metadata = {} } = task;
    if (cluster && split !== 'train' && (metadata[cluster] ?? '') === '') {
      const columns = Object.keys(metadata).join(', ') || 'none';
      throw new InputError(
        `${file} line ${line}: no value in the "${cluster}" column (its spare columns: ${columns}). ` +
          `Add one, or change domains.${name}.cluster.`,
      );
    }
    const prompt = unlessSkipped(report, line, () => {
      environment?.check?.(task);
      return encodePrompt(format, task.messages).tokens;
    });
    if (!prompt) continue;
    if (prompt.length > limit.tokens) {
      report.overLong.push(line);
      continue;
    }
    tasks.push(task);
    // Only a user's own reward can read the other columns.
    digests.push(digest([id, prompt, answer, reward && metadata]));
    report.rows++;
    report.tokens += prompt.length;
  }
  requireRows(report, limit.name);
  return { split, tasks, digest: digest(digests), promptTokens: Math.round(report.tokens / report.rows), report };
}
