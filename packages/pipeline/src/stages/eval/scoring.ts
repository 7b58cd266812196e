import { join } from 'node:path';
import {
  deriveSeed,
  draw,
  type Effort,
  type Observation,
  type OpenOptions,
  onDemand,
  type Task,
} from '@temperkit/core';
import { type Graded, lengthsOf, outcomeOf, type Sampling } from '@temperkit/rollouts';
import { diagnosis } from '../../diagnoses/diagnosis.ts';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import type { Comparison, Decoding, EvalResult, Transcript } from '../../results/summary.ts';
import { differenceOf, observationsOf } from '../shared/observations.ts';
import { fileOf, measureDomain } from '../shared/sampling.ts';
import type { Evaluated, Inputs } from '../shared/stage.ts';
import { breakdown } from './breakdown.ts';
import { scoreOf, widenedWithin } from './intervals.ts';
import type { EvalSettings } from './schema.ts';

/** Weights to evaluate. */
export interface Subject extends Evaluated {
  samples: number;
  /** For `runtime.open`. */
  open: OpenOptions;
  /** Where its results are kept, and what identifies its weights wherever the folder is. */
  store?: { directory: string; weights: unknown };
}

/** One row of the results. */
export interface ResultRow {
  domain: RecipeDomain;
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
  tasks: readonly Task[];
  /** Where its attempts are kept. */
  file: string | undefined;
}

const TRUNCATED_SHARE_TO_WARN = 0.1;

/** The model that the others are compared with. */
export const baselineOf = ({ coldStart }: Inputs): string => (coldStart ? 'cold-start' : 'base');

export function resultRowsOf(inputs: Inputs, settings: EvalSettings, subject: Omit<Subject, 'open'>): ResultRow[] {
  const { split, greedy, tasks: count } = settings;
  const { domains = inputs.domains, efforts: all = [null], withoutEfforts } = subject;
  const isGreedyToo = greedy === 'baseline' ? subject.model === baselineOf(inputs) : greedy;
  const decodings: Decoding[] = greedy === 'only' ? ['greedy'] : isGreedyToo ? ['sampled', 'greedy'] : ['sampled'];
  return domains.flatMap((domain) => {
    const set = split === 'none' ? undefined : domain[split];
    if (!set) return [];
    const tasks = draw(set.tasks, count, deriveSeed(inputs.recipe.seed, 'eval', domain.name));
    const sides = domain.agent?.pool?.heldOut.length ? (['training', 'held-out'] as const) : [undefined];
    const efforts = withoutEfforts?.includes(domain.name) ? [null] : all;
    const rows = efforts.flatMap((effort) => sides.map((harnesses) => ({ domain, set, tasks, effort, harnesses })));
    return rows.flatMap((row) =>
      decodings.map((decoding) => ({ ...row, decoding, samples: decoding === 'greedy' ? 1 : subject.samples })),
    );
  });
}

/** What a row of the results is called, in messages and in the name of its file. */
export const namesOf = ({ model }: Pick<Subject, 'model'>, { domain, effort, set, decoding, harnesses }: ResultRow) =>
  [model, domain.name, effort, set.split, decoding, harnesses === 'held-out' && harnesses].filter(Boolean);

export function evalSampling({ recipe: { rollouts } }: Inputs, settings: EvalSettings): Required<Sampling> {
  const { temperature = rollouts.temperature, maxTokens = rollouts.maxTokens, topP } = settings;
  return { temperature, topP, maxTokens };
}

/** Evaluates each subject in turn, with one model open at a time. */
export async function scoreAll(
  inputs: Inputs,
  settings: EvalSettings,
  subjects: readonly Subject[],
  onTranscript?: (transcript: Transcript) => void | Promise<void>,
): Promise<Scored[]> {
  const { seed } = inputs.recipe;
  const sampled = evalSampling(inputs, settings);
  const { maxTokens } = sampled;
  const samplings = { sampled, greedy: { temperature: 0, topP: 1, maxTokens } };
  const total = subjects.flatMap((subject) => resultRowsOf(inputs, settings, subject)).length;
  const scored: Scored[] = [];

  for (const subject of subjects) {
    const sampler = onDemand(inputs.runtime, subject.open);
    try {
      for (const row of resultRowsOf(inputs, settings, subject)) {
        const { domain, set, tasks, effort, decoding, samples, harnesses } = row;
        const heldOut = harnesses === 'held-out';
        const words = namesOf(subject, row);
        const store = subject.store && {
          stem: join(subject.store.directory, words.join('.')),
          weights: subject.store.weights,
          set,
        };
        const job = {
          sampler,
          domain,
          tasks,
          size: samples,
          store,
          label: words.join(' '),
          sampling: samplings[decoding],
        };
        // Every model gets the same seeds, and none that validation chose a checkpoint on.
        const asked = { heldOut, effort: subject.prompted ? effort : null, seed: deriveSeed(seed, 'eval') };
        const name = { model: subject.model, domain: domain.name, effort, decoding };
        const onGraded = async ({ id, answer, metadata }: Task, { attempts }: Graded): Promise<void> => {
          for (const attempt of attempts) {
            const { reward, sampled: sampledTokens, stopReason } = outcomeOf(attempt);
            const { messages } = attempt.trajectory;
            await onTranscript?.({ ...name, task: id, answer, metadata, messages, reward, sampledTokens, stopReason });
          }
        };
        const measurement = { ...job, ...asked, onGraded, activity: 'eval' as const };
        const outcomes = await measureDomain(inputs, inputs, measurement);

        const byTask = observationsOf(domain, tasks, outcomes);
        const { mean: score, ...estimate } = scoreOf(byTask.values(), seed);
        const ungraded = tasks.length * samples - outcomes.flat().filter(({ reward }) => reward !== null).length;
        const result = {
          ...{ ...name, split: set.split },
          ...(harnesses && { harnesses }),
          ...(domain.judge && { judged: true as const }),
          score,
          ...lengthsOf(outcomes.flat()),
          ...estimate,
          samples,
          ungraded,
          ...(settings.by !== undefined && { by: breakdown(settings.by, row, outcomes, seed) }),
        };
        scored.push({ result, byTask, tasks, file: fileOf(measurement) });
        inputs.emit({ type: 'eval', result, index: scored.length, total });
        const { truncatedShare = 0 } = result;
        // A base that SFT has yet to teach how to answer may well run on. The sentence on the gain says how often.
        const isUntaught = subject.model === 'base' && inputs.coldStart;
        if (truncatedShare >= TRUNCATED_SHARE_TO_WARN && !isUntaught) {
          const text =
            `${Math.round(100 * truncatedShare)}% of the attempts were cut off, at ${maxTokens} tokens or the end of the ` +
            `context${domain.agent ? ' or of their turns' : ''}, in the evaluation (${job.label}). ` +
            'Unless they are loops, raise eval.maxTokens and rollouts.maxTokens.';
          inputs.emit({ type: 'warning', ...diagnosis('replies-cut-off', { setting: 'eval.maxTokens' }, text) });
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
    const { mean: difference, ...estimate } = widenedWithin([-1, 1], differenceOf(byTask, reference.byTask, seed));
    return [
      { model, domain, effort, decoding, split, ...(harnesses && { harnesses }), against, difference, ...estimate },
    ];
  });
}
