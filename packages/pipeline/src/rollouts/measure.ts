import type { ChatFormat } from '@temperkit/chat';
import { allOnceEnded, deriveSeed, type Effort, type Sampler, type Task, untilAborted } from '@temperkit/core';
import { digest, forEachAtOnce } from '@temperkit/core/node';
import { drawHarness } from '../agents/draw.ts';
import { type Emit, startPace } from '../events.ts';
import type { Outcomes } from '../folder/state.ts';
import type { Domain, TaskSet } from '../inputs/domain.ts';
import { checksOnly, judged } from '../judge/domain-judge.ts';
import { runAttempt } from './attempt.ts';
import { ATTEMPTS_IN_FLIGHT, type Sampling } from './episode.ts';
import { gradeGroup, isMostlyLost, isUngraded, outcomeOf, requireGrades, watchGrading } from './grading.ts';
import { openOutcomeStore } from './outcome-store.ts';

export interface Measurement {
  activity: 'budgets' | 'validation' | 'eval';
  label: string;
  sampler: Sampler;
  domain: Domain;
  tasks: readonly Task[];
  effort: Effort | null;
  samples: number;
  sampling: Sampling;
  seed: number;
  /** Whether an agent draws from the harnesses that were held out. */
  heldOut?: boolean;
  /** Where results are kept, and what identifies the weights and the tasks. The file's name is `stem` plus a digest. */
  store?: { stem: string; weights: unknown; set: TaskSet };
}

export interface MeasureContext {
  format: ChatFormat;
  emit: Emit;
  signal: AbortSignal | undefined;
}

/**
 * Samples and grades each task, and gives the outcomes in task order. An attempt that met an outage has none.
 *
 * Nothing is trained here, so there are no rounds to wait for: a task starts as soon as another ends.
 */
export async function measure(measurement: Measurement, { format, emit, signal }: MeasureContext): Promise<Outcomes[]> {
  const { activity, label, sampler, tasks, effort, samples, sampling, seed } = measurement;
  // A budget asks only which attempts pass the checks.
  const domain =
    activity === 'budgets' ? checksOnly(measurement.domain) : judged(measurement.domain, { purpose: 'score', label });
  const file = fileOf({ ...measurement, domain });
  const store = file === undefined ? undefined : await openOutcomeStore(file);
  const outcomes = tasks.map((task) => store?.stored.get(task.id) ?? []);
  const missing = [...tasks.entries()].filter(([index]) => !outcomes[index]?.length);
  if (missing.length === 0) return outcomes;

  const total = tasks.length;
  let done = total - missing.length;
  let recent: boolean[] = [];
  const failures = new Set<number>();
  const secondsLeft = startPace(done, total);
  emit({ type: 'progress', activity, label, done, total, secondsLeft: null });

  await forEachAtOnce(missing, Math.ceil(ATTEMPTS_IN_FLIGHT / samples), signal, async ([index, task], signal) => {
    const harness = measurement.heldOut
      ? domain.agent?.pool?.drawHeldOut(seed, task.id)
      : drawHarness(domain.agent, seed, task.id);
    const shared = { sampler, format, sampling, task, effort, harness };
    const ends = await allOnceEnded(
      Array.from({ length: samples }, (_, attempt) =>
        runAttempt(domain, { ...shared, seed: deriveSeed(seed, task.id, attempt) }, { signal, interrupt: signal }),
      ),
    );
    signal.throwIfAborted();
    const ended = ends.flatMap((end) => (end.done ? [end.result] : []));
    const graded = await untilAborted(gradeGroup(domain, task, ended, signal), signal);
    const { attempts } = graded;
    const failed = isUngraded(attempts) || isMostlyLost(graded);
    if (failed) failures.add(index);
    outcomes[index] = attempts.map(outcomeOf);
    // An ungraded task is not stored, so that it is tried again once the grader is back.
    if (!failed) await store?.add(task.id, attempts, domain.agent && { harness });
    recent = watchGrading(domain, recent, [failed]);
    emit({ type: 'progress', activity, label, done: ++done, total, secondsLeft: secondsLeft(done) });
  });
  requireGrades(
    domain,
    outcomes.map((_, index) => failures.has(index)),
  );
  return outcomes;
}

/** All that decides the outcomes is in the name, so stale results are never read. */
function fileOf({ store, domain, effort, samples, sampling, seed }: Measurement): string | undefined {
  if (!store) return undefined;
  const { temperature, topP, maxTokens } = sampling;
  const facts = [store.weights, store.set.digest, domain.grading, effort, samples, temperature, topP, maxTokens, seed];
  return `${store.stem}.${digest(facts)}.jsonl`;
}
