/** The whole line: graph, drafts, checks, admission, filters. Each attempt depends on the seed and its own number. */

import { createRandom, deriveSeed, jsonLines, shuffled } from '@temperkit/core';
import { z } from 'zod';
import { admit, environmentOf } from './admission.ts';
import { inOrder, range } from './batch.ts';
import { judgeDifficulty, measureDifficulty } from './difficulty.ts';
import { type ConceptGraph, growGraph, pathsOf } from './graph.ts';
import { type Journal, type Outcome, openJournal } from './journal.ts';
import { type Manifest, manifestSchema, taskOf } from './manifest.ts';
import { createOverlapFilter } from './overlap.ts';
import { type Plan, type PlanOptions, planOf } from './plan.ts';
import { searchTask } from './question.ts';
import { isRejection, REASONS, type Reason, reject } from './rejection.ts';
import { digest } from './text.ts';

export type FactoryEvent =
  | { type: 'graph'; concepts: number; maxConcepts: number }
  | { type: 'attempt'; attempts: number; kept: number; count: number };

export interface FactoryOptions extends PlanOptions {
  /** Aborting rejects, after the tasks so far are written. */
  signal?: AbortSignal;
  onEvent?(event: FactoryEvent): void;
}

export interface FactoryReport {
  formatVersion: 1;
  graph: { concepts: number; edges: number };
  attempts: number;
  kept: number;
  rejected: Partial<Record<Reason, number>>;
  /** Each is a domain's `train` as it is. */
  files: { environment: Manifest['environment']; path: string; tasks: number }[];
}

type Run = Plan & Pick<FactoryOptions, 'signal' | 'onEvent'> & { journal: Journal };

/** A resumed run grows the same graph again, from the replies in its journal. */
function graphOf({ writer, search, journal, seeds, maxConcepts, concurrency, seed, signal, onEvent }: Run) {
  const replies = new Map(journal.entries.flatMap((e) => ('concept' in e ? [[e.concept, e.finer] as const] : [])));
  return growGraph({
    ...{ seeds, maxConcepts, concurrency, signal },
    onProgress: (concepts) => onEvent?.({ type: 'graph', concepts, maxConcepts }),
    async refine({ path, known }) {
      const concept = path.at(-1) ?? '';
      const saved = replies.get(concept);
      if (saved !== undefined) return saved;
      const finer = (await writer.refine?.({ path, known, search, seed: deriveSeed(seed, concept), signal })) ?? null;
      await journal.append({ concept, finer });
      return finer;
    },
  });
}

/** Every path comes once before any comes again. Two hops need two concepts. */
function pathsFor(graph: ConceptGraph, { kind, hops, seed }: Run): string[][] {
  const all = pathsOf(graph);
  const long = all.filter(({ length }) => kind !== 'search' || length >= hops);
  return shuffled(long.length > 0 ? long : all, createRandom(deriveSeed(seed, 'paths')));
}

/** All that does not depend on the other tasks, and so can run side by side. */
async function produce(attempt: number, path: string[], run: Run): Promise<Outcome> {
  const { kind, hops, search, writer, distractors, sandbox, signal } = run;
  const brief = { kind, hops, path, search, seed: deriveSeed(run.seed, 'attempt', attempt), signal };
  const draft = await writer.write(brief);
  if (isRejection(draft)) return { attempt, ...draft };
  const prompt = 'environment' in draft ? draft.prompt : draft.question;
  const columns = 'environment' in draft ? draft : await searchTask(draft, brief, distractors);
  if (isRejection(columns)) return { attempt, reason: columns.reason, detail: columns.detail, prompt };
  const id = `${columns.environment}-${digest(columns)}`;
  const parsed = manifestSchema.safeParse({ formatVersion: 1, id, ...columns, concepts: path });
  if (!parsed.success) return { attempt, ...reject('malformed', z.prettifyError(parsed.error)), prompt };
  const refusal = await admit(parsed.data, { sandbox, signal });
  return refusal ? { attempt, ...refusal, prompt } : { attempt, task: parsed.data };
}

async function ratedByPolicy(
  attempt: number,
  task: Manifest,
  { policy, sandbox, seed, signal }: Run,
): Promise<Outcome> {
  if (!policy) return { attempt, task };
  const environment = environmentOf(task, sandbox);
  const difficulty = await measureDifficulty(taskOf(task), { ...policy, environment, seed, signal });
  const refusal = judgeDifficulty(difficulty);
  return refusal ? { attempt, ...refusal, prompt: task.prompt } : { attempt, task, difficulty };
}

const tasksIn = (outcomes: readonly Outcome[]): Manifest[] => outcomes.flatMap((o) => ('task' in o ? [o.task] : []));

/** Adds to `outcomes`, in the attempts' order, so that concurrency decides nothing. */
async function fill(outcomes: Outcome[], paths: readonly string[][], run: Run): Promise<void> {
  const { count, maxAttempts, concurrency, journal, signal, onEvent } = run;
  const overlap = createOverlapFilter(run.evaluation);
  const earlier = tasksIn(outcomes);
  for (const task of earlier) overlap.add(task);
  let kept = earlier.length;

  function unlessOverlapping(outcome: Outcome): Outcome {
    const refusal = 'task' in outcome && overlap.check(outcome.task);
    return refusal ? { attempt: outcome.attempt, ...refusal, prompt: outcome.task.prompt } : outcome;
  }

  /** The policy never tries a task that already overlaps. A task kept meanwhile may still make this one a duplicate. */
  async function attempt(number: number): Promise<{ produced: Outcome; rated: Outcome }> {
    const produced = await produce(number, paths[number % paths.length] ?? [], run);
    const fresh = unlessOverlapping(produced);
    return { produced, rated: 'task' in fresh ? await ratedByPolicy(number, fresh.task, run) : fresh };
  }

  // Never more than are still wanted, so that no finished attempt has to be thrown away.
  const room = () => (signal?.aborted ? 0 : Math.min(concurrency, count - kept));
  for await (const { produced, rated } of inOrder(range(outcomes.length, maxAttempts), attempt, room)) {
    // An attempt that an abort cut short has not failed.
    signal?.throwIfAborted();
    const checked = unlessOverlapping(produced);
    const outcome = 'task' in checked ? rated : checked;
    await journal.append(outcome);
    outcomes.push(outcome);
    if ('task' in outcome) {
      overlap.add(outcome.task);
      kept++;
    }
    onEvent?.({ type: 'attempt', attempts: outcomes.length, kept, count });
  }
  signal?.throwIfAborted();
}

async function publish(graph: ConceptGraph, outcomes: readonly Outcome[], journal: Journal): Promise<FactoryReport> {
  const tasks = tasksIn(outcomes);
  const files: FactoryReport['files'] = [];
  for (const environment of new Set(tasks.map((task) => task.environment))) {
    const own = tasks.filter((task) => task.environment === environment);
    files.push({ environment, path: await journal.save(`${environment}.jsonl`, jsonLines(own)), tasks: own.length });
  }
  const counts = REASONS.map((why) => [why, outcomes.filter((o) => 'reason' in o && o.reason === why).length] as const);
  return {
    formatVersion: 1,
    graph: { concepts: graph.concepts.length, edges: graph.concepts.flatMap(({ parents }) => parents).length },
    attempts: outcomes.length,
    kept: tasks.length,
    rejected: Object.fromEntries(counts.filter(([, count]) => count > 0)),
    files,
  };
}

/** Makes tasks in `out` until there are `count`, or the attempts run out. Call it again to resume, or to add more. */
export async function makeTasks({ signal, onEvent, ...options }: FactoryOptions): Promise<FactoryReport> {
  const plan = planOf(options);
  const journal = await openJournal(plan.out, plan.identity);
  const run = { ...plan, journal, signal, onEvent };
  const graph = await graphOf(run);
  await journal.save('graph.json', `${JSON.stringify(graph, null, 2)}\n`);
  const outcomes = journal.entries.filter((entry) => 'attempt' in entry);
  try {
    await fill(outcomes, pathsFor(graph, run), run);
  } catch (error) {
    await publish(graph, outcomes, journal);
    throw error;
  }
  return publish(graph, outcomes, journal);
}
