import { join } from 'node:path';
import { deriveSeed } from '@temperkit/core';
import type { Outcomes } from '@temperkit/rollouts';
import type { RunContext, StageResult } from '@temperkit/trainer';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import { type DomainMeasurement, measureDomain, samplesOrGreedy } from './sampling.ts';
import { type Inputs, identityOf } from './stage.ts';

/** Where, under `directory` in the run folder, measurements of a finished stage's result are kept. */
export function storeOf(
  inputs: Inputs,
  run: RunContext,
  { id, name, weights }: StageResult,
  directory: string,
  domain: RecipeDomain,
  set: TaskSet,
): DomainMeasurement['store'] {
  const file = `${id === inputs.coldStart ? 'cold-start' : name}.${domain.name}.${set.split}`;
  return { stem: join(run.folder.directory, directory, file), weights: identityOf(inputs, weights), set };
}

/** Every checkpoint gets the same seeds. */
export function validate(
  inputs: Inputs,
  run: RunContext,
  job: Pick<DomainMeasurement, 'domain' | 'sampler' | 'label' | 'tasks' | 'store' | 'effort'>,
  samples: number,
): Promise<Outcomes[]> {
  const seed = deriveSeed(inputs.recipe.seed, 'validation');
  return measureDomain(inputs, run, { ...job, ...samplesOrGreedy(inputs, samples), activity: 'validation', seed });
}
