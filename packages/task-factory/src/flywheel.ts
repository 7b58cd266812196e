/** Verified attempts as SFT data: one model's successes are the next one's cold start. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, InputError, messageOf, OutageError, parseInput, type Task } from '@temperkit/core';
import { z } from 'zod';
import { type GradedAttempt, type SamplingOptions, sampleGroup } from './attempts.ts';
import { inOrder } from './batch.ts';
import { openLog } from './log.ts';
import { openSftFile, requireUnused } from './sft-file.ts';
import { digest } from './text.ts';

/** So many tasks lost in a row mean that something is down, and not that the tasks are at fault. */
const MOST_LOST_IN_A_ROW = 8;

const settingsSchema = z.object({
  /** A JSONL file: a new one, or one to resume. The same rows are written for people to `<out>.md`. */
  out: z.string().min(1),
  /** The model's. A file resumes only under the same name. */
  name: z.string().default('model'),
  samples: z.int().min(1).default(4),
  /** The most rows from one task, so that easy tasks do not fill the file. */
  keep: z.int().min(1).default(1),
  minReward: z.number().default(1),
  /** Tasks at once, which changes no result. */
  concurrency: z.int().min(1).default(4),
});

const counts = { attempts: z.int(), ungraded: z.int(), verified: z.int(), rows: z.int() };
const entrySchema = z.object({ task: z.string(), digest: z.string(), ...counts });

export interface SynthesisOptions extends SamplingOptions, z.input<typeof settingsSchema> {
  tasks: readonly Task[];
  onProgress?(report: SynthesisReport): void;
}

/** Of the given tasks, over all the calls that wrote the file. */
export interface SynthesisReport {
  tasks: number;
  attempts: number;
  ungraded: number;
  verified: number;
  /** As they were written, whatever a reviewer has deleted since. */
  rows: number;
  /** Tasks of which no attempt could be graded, if there are any. They are not counted above, and the next call tries them again. */
  lost?: { tasks: number; reason: string };
}

type Settings = z.output<typeof settingsSchema>;

/** What the model wrote, without the ids that a server gives its calls. */
const writtenIn = ({ trajectory }: GradedAttempt): string =>
  JSON.stringify(
    trajectory.messages.flatMap((turn) =>
      turn.role === 'assistant' ? [turn.reasoning_content, turn.content, turn.tool_calls?.map((c) => c.function)] : [],
    ),
  );

/** The distinct attempts, highest reward and then shortest first. */
function ranked(attempts: readonly GradedAttempt[]): GradedAttempt[] {
  return [...new Map(attempts.map((attempt) => [writtenIn(attempt), attempt]))]
    .sort(([a, first], [b, second]) => (second.reward ?? 0) - (first.reward ?? 0) || a.length - b.length)
    .map(([, attempt]) => attempt);
}

const digestOf = ({ messages, answer, metadata }: Task): string => digest([messages, answer, metadata]);

/** The journal lists the tasks that are done, so that a row which a reviewer deleted does not come back. */
async function openFiles({ out, name, samples, keep, minReward }: Settings, options: SynthesisOptions) {
  const { seed = 0, config, limits, sampling } = options;
  const file = `${out}.journal`;
  const settings = { name, samples, keep, minReward, seed, harness: digest([config, limits, sampling]) };
  try {
    await mkdir(dirname(out), { recursive: true });
    if (!existsSync(file)) requireUnused(out);
    const journal = await openLog(file, {
      settings,
      schema: entrySchema,
      owner: out,
      otherwise: 'choose another name',
    });
    if (!existsSync(out) && journal.entries.some(({ rows }) => rows > 0)) {
      throw new InputError(`${out} is gone. Restore it, or remove ${file} and ${out}.md to start again.`);
    }
    return { journal, rows: await openSftFile(out) };
  } catch (cause) {
    if (!codeOf(cause)) throw cause;
    throw new InputError(`${out} cannot be written (${messageOf(cause)}). Choose another name.`, { cause });
  }
}

function checkTasks({ tasks, environment }: SynthesisOptions): void {
  const ids = new Set<string>();
  for (const task of tasks) {
    if (ids.has(task.id)) throw new InputError(`synthesize: two tasks have the id "${task.id}".`);
    ids.add(task.id);
    environment.check?.(task);
  }
}

/**
 * Samples a model on each task, and writes the attempts that the environment verifies. Rows are saved as they come.
 * Call it again to resume, or with more tasks to add to the file.
 */
export async function synthesize(options: SynthesisOptions): Promise<SynthesisReport> {
  const settings = parseInput(settingsSchema, options, 'synthesize');
  const { out, samples, keep, minReward, concurrency } = settings;
  const { tasks, signal, onProgress } = options;
  checkTasks(options);
  const { journal, rows } = await openFiles(settings, options);

  const report: SynthesisReport = { tasks: 0, attempts: 0, ungraded: 0, verified: 0, rows: 0 };
  function tally(entry: z.output<typeof entrySchema>): void {
    report.tasks++;
    for (const key of Object.keys(counts) as (keyof typeof counts)[]) report[key] += entry[key];
  }
  const done = new Map(journal.entries.map((entry) => [entry.task, entry]));
  for (const task of tasks) {
    const entry = done.get(task.id);
    if (entry && entry.digest !== digestOf(task)) {
      throw new InputError(
        `Task "${task.id}" has changed since it was sampled for ${out}. Restore it, or start again.`,
      );
    }
    if (entry) tally(entry);
  }

  const left = tasks.filter(({ id }) => !done.has(id));
  const sample = async (task: Task) => ({ task, group: await sampleGroup(task, { ...options, samples }) });
  let streak = 0;
  for await (const { task, group } of inOrder(left, sample, () => (signal?.aborted ? 0 : concurrency))) {
    const ungraded = group.filter(({ reward }) => reward === null).length;
    if (ungraded === group.length) {
      const reason = group.find(({ outage }) => outage)?.outage?.message ?? 'The grader gave no reward.';
      report.lost = { tasks: (report.lost?.tasks ?? 0) + 1, reason };
      // Before any task is done, nothing shows that the model and the grader work at all.
      if (++streak < (done.size > 0 ? MOST_LOST_IN_A_ROW : Math.min(MOST_LOST_IN_A_ROW, left.length))) continue;
      throw new OutageError(
        `No attempt at the last ${streak} tasks could be graded. The latest: ${reason}\nMend that, then run again to resume.`,
      );
    }
    streak = 0;
    // A workspace can pass although its agent ran out of turns, which is nothing to imitate.
    const verified = group.filter(
      ({ reward, trajectory }) => reward !== null && reward >= minReward && trajectory.stopReason === 'stop',
    );
    const kept = ranked(verified).slice(0, keep);
    for (const [index, { trajectory, tools, reward }] of kept.entries()) {
      const row = { id: `${task.id}/${index + 1}`, task: task.id, reward, messages: trajectory.messages };
      await rows.add(tools.length > 0 ? { ...row, tools } : row, task.answer);
    }
    const found = { attempts: group.length, ungraded, verified: verified.length, rows: kept.length };
    const entry = { task: task.id, digest: digestOf(task), ...found };
    await journal.append(entry);
    done.set(task.id, entry);
    tally(entry);
    onProgress?.({ ...report });
  }
  signal?.throwIfAborted();
  return report;
}
