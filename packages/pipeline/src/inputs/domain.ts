import { encodePrompt } from '@temperkit/chat';
import type { Reward, Task } from '@temperkit/core';
import { digest } from '../digest.ts';
import type { DomainSettings } from '../recipe/schema.ts';
import type { DataReport, Split } from '../summary.ts';
import type { ReadContext } from './conversations.ts';
import { type Grader, loadGrader } from './grader.ts';
import { requireRows, unlessSkipped } from './report.ts';
import type { RangeWatch } from './reward-range.ts';
import type { TaskFile, TaskFiles } from './task-files.ts';
import { refuseToolCalls } from './tools.ts';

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
  files: TaskFiles,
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
    const file = files[split];
    if (file) domain[split] = usableTasks(domain, split, file, context);
  }
  return domain;
}

function usableTasks(
  { name, settings, environment }: Domain,
  split: Split,
  { file, tasks: all, skipped }: TaskFile,
  { format, limit }: ReadContext,
): TaskSet {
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
    const prompt = unlessSkipped(report, line, () => {
      refuseToolCalls(task.messages);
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
    digests.push(digest([id, prompt, answer, settings.reward && metadata]));
    report.rows++;
    report.tokens += prompt.length;
  }
  requireRows(report, limit.name);
  return { split, tasks, digest: digest(digests), promptTokens: Math.round(report.tokens / report.rows), report };
}
