/** `@temperkit/rollouts` under a recipe's settings. */

import { digest } from '@temperkit/core/node';
import {
  type Measurement,
  measure,
  type Outcomes,
  type Rounds,
  type RoundsOptions,
  startRounds,
} from '@temperkit/rollouts';
import type { RunContext } from '@temperkit/trainer';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import { checksOnly, judged } from '../../judge/domain-judge.ts';
import type { Inputs } from './stage.ts';

export function roundsOf(
  { recipe, format, workers }: Inputs,
  { signal, folder }: RunContext,
  own: Pick<RoundsOptions, 'sampler' | 'assignments' | 'seed' | 'restore'> & Partial<RoundsOptions>,
): Rounds {
  return startRounds({ ...recipe.rollouts, format, workers, signal, files: folder.attempts, ...own });
}

/** `samples` attempts at each task, drawn as in training, or for 0 the greedy one. */
export const samplesOrGreedy = ({ recipe: { rollouts } }: Inputs, samples: number) =>
  samples > 0 ? { sampling: rollouts, size: samples } : { sampling: { ...rollouts, temperature: 0 }, size: 1 };

export interface DomainMeasurement extends Omit<Measurement, 'format' | 'file' | 'signal' | 'onProgress'> {
  domain: RecipeDomain;
  activity: 'budgets' | 'validation' | 'eval';
  label: string;
  /** Where results are kept, and what identifies the weights and the tasks. The file's name is `stem` plus a digest. */
  store?: { stem: string; weights: unknown; set: TaskSet };
}

/** A budget asks only which attempts pass the checks. */
const isJudged = ({ activity }: DomainMeasurement): boolean => activity !== 'budgets';

/** All that decides the outcomes is in the name, so stale results are never read. */
export function fileOf(measurement: DomainMeasurement): string | undefined {
  const {
    store,
    domain,
    effort = null,
    size,
    seed,
    sampling: { temperature, topP, maxTokens },
  } = measurement;
  const against = isJudged(measurement) ? domain.judge?.host?.baselineId() : undefined;
  const facts = [
    store?.weights,
    store?.set.digest,
    { ...domain.grading, against },
    effort,
    size,
    temperature,
    topP,
    maxTokens,
    seed,
  ];
  return store && `${store.stem}.${digest(facts)}.jsonl`;
}

export function measureDomain(
  { format }: Inputs,
  { emit, signal }: Pick<RunContext, 'emit' | 'signal'>,
  measurement: DomainMeasurement,
): Promise<Outcomes[]> {
  const { activity, label, store: _, domain, ...rest } = measurement;
  return measure({
    ...{ ...rest, format, signal },
    domain: isJudged(measurement) ? judged(domain, { purpose: 'score', label }) : checksOnly(domain),
    file: fileOf(measurement),
    onProgress: (progress) => emit({ type: 'progress', activity, label, ...progress }),
  });
}
