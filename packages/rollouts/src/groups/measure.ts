/** Sampling outside training. There are no rounds to wait for: a task starts as soon as another ends. */
import { startPace, type Task } from '@temperkit/core';
import { forEachAtOnce, openJournal, readLines } from '@temperkit/core/node';
import { z } from 'zod';
import { type Graded, gradeGroup, isMostlyLost, isUngraded, requireGrades, watchGrading } from './grade.ts';
import { type Outcomes, outcomeOf, outcomesSchema } from './metrics.ts';
import { type Group, sampleGroup } from './sample.ts';

/** Enough attempts at once to keep a runtime's batches full. */
export const ATTEMPTS_IN_FLIGHT = 96;

export interface Watching {
  signal?: AbortSignal;
  /** It counts tasks, and starts at the number that were already stored. */
  onProgress?(progress: { done: number; total: number; secondsLeft: number | null }): void;
}

/** Works on the `missing` ones of `total` tasks, with enough groups of `size` at once. */
export async function forEachTask<T>(
  missing: readonly T[],
  { total, size, signal, onProgress }: Watching & { total: number; size: number },
  work: (item: T, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  if (missing.length === 0) return;
  let done = total - missing.length;
  const secondsLeft = startPace(done, total);
  onProgress?.({ done, total, secondsLeft: null });
  await forEachAtOnce(missing, Math.ceil(ATTEMPTS_IN_FLIGHT / size), signal, async (item, signal) => {
    await work(item, signal);
    done++;
    onProgress?.({ done, total, secondsLeft: secondsLeft(done) });
  });
}

export interface Measurement extends Omit<Group, 'task' | 'key' | 'harness'>, Watching {
  tasks: readonly Task[];
  /** Whether an agent draws from the harnesses that were held out. */
  heldOut?: boolean;
  /** Whether ungraded attempts are of use, as in distillation. Otherwise too many of them stop the measurement. */
  allowUngraded?: boolean;
  /** Gets a line for each task, so that the measurement resumes. Its name must change with all that decides the outcomes. */
  file?: string;
  /** Called for each task that is sampled, and not for those that `file` held. */
  onGraded?(task: Task, graded: Graded): void | Promise<void>;
}

const lineSchema = z.object({ formatVersion: z.literal(1), task: z.string(), attempts: outcomesSchema });

/** What a measurement has stored, by task id. */
export async function readOutcomes(file: string): Promise<Map<string, Outcomes>> {
  const stored = new Map<string, Outcomes>();
  for await (const line of readLines(file)) {
    const { data } = lineSchema.safeParse(line);
    if (data) stored.set(data.task, data.attempts);
  }
  return stored;
}

/** Samples and grades each task, and returns the outcomes in task order. An attempt that met an outage has none. */
export async function measure({
  tasks,
  heldOut,
  allowUngraded,
  file,
  signal,
  onProgress,
  onGraded,
  ...group
}: Measurement): Promise<Outcomes[]> {
  const { domain, size, seed } = group;
  const [journal, stored] = file === undefined ? [] : [await openJournal(file), await readOutcomes(file)];
  const outcomes = tasks.map((task) => stored?.get(task.id) ?? []);
  const missing = [...tasks.entries()].filter(([index]) => !outcomes[index]?.length);
  const failed = tasks.map(() => false);
  let recent: boolean[] = [];

  await forEachTask(missing, { total: tasks.length, size, signal, onProgress }, async ([index, task], signal) => {
    const drawn = heldOut ? domain.agent?.pool?.drawHeldOut(seed, task.id) : undefined;
    const { ended, harness } = await sampleGroup({ ...group, task, harness: drawn }, signal);
    const graded = await gradeGroup(domain, task, ended, signal);
    const hasFailed = isMostlyLost(graded) || (!allowUngraded && isUngraded(graded.attempts));
    failed[index] = hasFailed;
    outcomes[index] = graded.attempts.map(outcomeOf);
    const attempts = graded.attempts.map((attempt) => {
      const { messages } = attempt.trajectory;
      return { ...outcomeOf(attempt), reply: messages.at(-1), ...(domain.agent && { messages }) };
    });
    // An ungraded task is not stored, so that it is tried again once the grader is back.
    if (!hasFailed) await journal?.append({ task: task.id, harness, attempts });
    await onGraded?.(task, graded);
    recent = watchGrading(domain, recent, [hasFailed]);
  });
  requireGrades(domain, failed);
  return outcomes;
}
