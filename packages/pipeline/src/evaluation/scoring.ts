import { join } from 'node:path';
import {
  at,
  type CheckpointRef,
  deriveSeed,
  draw,
  type Effort,
  gradedMean,
  type OpenOptions,
  onDemand,
  type Runtime,
  type Task,
} from '@temperkit/core';
import type { Domain, TaskSet } from '../inputs/domain.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { modelAt } from '../recipe/schema.ts';
import { isUngraded } from '../rollouts/grading.ts';
import { type MeasureContext, measure } from '../rollouts/measure.ts';
import type { Comparison, Decoding, EvalResult } from '../summary.ts';
import { clusterBootstrap, type Observation } from './bootstrap.ts';
import { lengthsOf } from './lengths.ts';

/** Weights to evaluate. */
export interface Subject {
  /** What the results call it. */
  model: string;
  domains: readonly Domain[];
  /** `prompted` says whether the effort goes into the prompt, as for a student, or only labels an expert. */
  efforts: readonly (Effort | null)[];
  prompted: boolean;
  samples: number;
  checkpoint?: CheckpointRef;
  draft?: OpenOptions['draft'];
  /** Where its results are kept, and what identifies its weights wherever the folder is. */
  store?: { directory: string; weights: unknown };
}

/** One row of the results. */
export interface Sitting {
  domain: Domain;
  set: TaskSet;
  tasks: Task[];
  effort: Effort | null;
  decoding: Decoding;
  samples: number;
  harnesses: EvalResult['harnesses'];
}

export interface Scored {
  result: EvalResult;
  /** Each graded task's mean reward. */
  byTask: ReadonlyMap<Task, Observation>;
}

const TRUNCATED_SHARE_TO_WARN = 0.1;

/** The model that the others are compared with. */
export const baselineOf = ({ sft }: Inputs['recipe']): string => (sft ? 'cold-start' : 'base');

export function sittingsOf(
  { recipe }: Inputs,
  subject: Pick<Subject, 'model' | 'domains' | 'efforts' | 'samples'>,
): Sitting[] {
  const { split, greedy, tasks: count } = recipe.eval;
  const isGreedyToo = greedy === 'baseline' ? subject.model === baselineOf(recipe) : greedy;
  const decodings: Decoding[] = isGreedyToo ? ['sampled', 'greedy'] : ['sampled'];
  return subject.domains.flatMap((domain) => {
    const set = split === 'none' ? undefined : domain[split];
    if (!set) return [];
    const tasks = draw(set.tasks, count, deriveSeed(recipe.seed, 'eval', domain.name));
    const sides = domain.agent?.pool?.heldOut.length ? (['training', 'held-out'] as const) : [undefined];
    const rows = subject.efforts.flatMap((effort) =>
      sides.map((harnesses) => ({ domain, set, tasks, effort, harnesses })),
    );
    return rows.flatMap((row) =>
      decodings.map((decoding) => ({ ...row, decoding, samples: decoding === 'greedy' ? 1 : subject.samples })),
    );
  });
}

/** What a row of the results is called, in messages and in the name of its file. */
export const namesOf = ({ model }: Pick<Subject, 'model'>, { domain, effort, set, decoding, harnesses }: Sitting) =>
  [model, domain.name, effort, set.split, decoding, harnesses === 'held-out' && harnesses].filter(Boolean);

/** Evaluates each subject in turn, with one model open at a time. */
export async function scoreAll(
  inputs: Inputs,
  subjects: readonly Subject[],
  context: MeasureContext & { runtime: Runtime },
): Promise<Scored[]> {
  const { eval: settings, rollouts, seed } = inputs.recipe;
  const { temperature = rollouts.temperature, maxTokens = rollouts.maxTokens, topP } = settings;
  const samplings = { sampled: { temperature, topP, maxTokens }, greedy: { temperature: 0, topP: 1, maxTokens } };
  const total = subjects.flatMap((subject) => sittingsOf(inputs, subject)).length;
  const scored: Scored[] = [];

  for (const subject of subjects) {
    const sampler = onDemand(context.runtime, { ...modelAt(inputs.recipe, subject.checkpoint), draft: subject.draft });
    try {
      for (const sitting of sittingsOf(inputs, subject)) {
        const { domain, set, tasks, effort, decoding, samples, harnesses } = sitting;
        const heldOut = harnesses === 'held-out';
        const words = namesOf(subject, sitting);
        const store = subject.store && {
          stem: join(subject.store.directory, words.join('.')),
          weights: subject.store.weights,
          set,
        };
        const job = { sampler, domain, tasks, samples, store, label: words.join(' '), sampling: samplings[decoding] };
        // Every model gets the same seeds, and none that validation chose a checkpoint on.
        const outcomes = await measure(
          {
            ...job,
            heldOut,
            activity: 'eval',
            effort: subject.prompted ? effort : null,
            seed: deriveSeed(seed, 'eval'),
          },
          context,
        );

        const byTask = new Map<Task, Observation>();
        for (const [i, attempts] of outcomes.entries()) {
          const value = gradedMean(attempts.map(({ reward }) => reward));
          if (!isUngraded(attempts)) byTask.set(at(tasks, i), { cluster: domain.clusterOf(at(tasks, i)), value });
        }
        const { mean: score, ...estimate } = clusterBootstrap([...byTask.values()], deriveSeed(seed, 'bootstrap'));
        const ungraded = tasks.length * samples - outcomes.flat().filter(({ reward }) => reward !== null).length;
        const row = { model: subject.model, domain: domain.name, effort, decoding, split: set.split };
        const result = {
          ...row,
          ...(harnesses && { harnesses }),
          ...(domain.judge && { judged: true as const }),
          score,
          ...lengthsOf(outcomes.flat()),
          ...estimate,
          samples,
          ungraded,
        };
        scored.push({ result, byTask });
        context.emit({ type: 'eval', result, index: scored.length, total });
        const { truncatedShare = 0 } = result;
        if (truncatedShare >= TRUNCATED_SHARE_TO_WARN) {
          const message =
            `${job.label}: ${Math.round(100 * truncatedShare)}% of the attempts were cut off, at ${maxTokens} tokens ` +
            `or the end of the context${domain.agent ? ' or of their turns' : ''}. If they are not loops, raise eval.maxTokens and rollouts.maxTokens.`;
          context.emit({ type: 'warning', message });
        }
      }
    } finally {
      await sampler.close();
    }
  }
  return scored;
}

/** Each other result less that of the model `against`, over the tasks that were graded for both. */
export function compareAll(scored: readonly Scored[], against: string, seed: number): Comparison[] {
  return scored.flatMap(({ result: { model, domain, effort, decoding, split, harnesses }, byTask }) => {
    const reference = scored.find(
      ({ result }) =>
        result.model === against &&
        result.domain === domain &&
        result.decoding === decoding &&
        result.harnesses === harnesses,
    );
    if (!reference || model === against) return [];
    const differences = [...byTask].flatMap(([task, { cluster, value }]) => {
      const other = reference.byTask.get(task);
      return other ? [{ cluster, value: value - other.value }] : [];
    });
    const { mean: difference, ...estimate } = clusterBootstrap(differences, deriveSeed(seed, 'bootstrap'));
    return [
      { model, domain, effort, decoding, split, ...(harnesses && { harnesses }), against, difference, ...estimate },
    ];
  });
}
