import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, type Runtime } from '@temperkit/core';
import {
  type EvaluateOptions,
  evaluate,
  findCheckpoint,
  parseRecipe,
  type Recipe,
  type RecipeInput,
  readRun,
  readSummary,
  type Transcript,
} from '@temperkit/pipeline';
import { writeModel } from '../../apps/cli/src/write-model.ts';
import type { ClaimResult } from './result.ts';

export interface ClaimContext {
  runtime: Required<Runtime>;
  /** The folder that holds the examples' runs, each under its name. */
  from: string;
  out: string;
  /** The path of a benchmark's file in the `--data` folder. It throws if there is none. */
  benchmark(file: string): string;
  /** Shrinks a count of steps, tasks or tokens under `--scale`. */
  scaled(count: number): number;
}

export type Claim = (
  context: ClaimContext,
) => Promise<ClaimResult & { also?: ClaimResult; more?: Record<string, number> }>;

export interface Example {
  run: string;
  domain: Recipe['domains'][string] & Record<'train' | 'validation' | 'test', string>;
}

/** A finished run of an example, which was given its benchmark. */
export async function exampleRun({ from }: ClaimContext, name: string): Promise<Example> {
  const run = join(from, name);
  const domain = (await readSummary(run)) && (await readRun(run)).recipe.domains[name];
  const { train = '', validation = '', test = '' } = domain ?? {};
  if (domain && [train, validation, test].every(existsSync))
    return { run, domain: { ...domain, train, validation, test } };
  throw new InputError(
    `${run} is no finished run with its tasks and its test. Make it: npm run -s example -- ${name} --out ${run} --data DIR`,
  );
}

/** A claim scores checkpoints itself, so its runs neither evaluate nor export. */
export const trainingOnly = (recipe: RecipeInput): Recipe =>
  parseRecipe({ ...recipe, export: false, eval: { split: 'none' } });

/** Exports a run's checkpoint once, in bf16, which is the fastest to compute with. */
export async function exported(
  { runtime, out }: ClaimContext,
  run: string,
  as: string,
  name?: string,
): Promise<string> {
  const directory = join(out, as);
  if (!existsSync(directory)) await writeModel(runtime, await findCheckpoint(run, name), { directory, dtype: 'bf16' });
  return directory;
}

/** A checkpoint's attempts, by default greedy, for the caller to score. */
export async function transcriptsOf(
  { runtime }: ClaimContext,
  model: Pick<EvaluateOptions, 'base' | 'checkpoint'>,
  settings: Omit<EvaluateOptions, 'runtime' | 'base'>,
): Promise<Transcript[]> {
  const transcripts: Transcript[] = [];
  const onTranscript = (transcript: Transcript): void => void transcripts.push(transcript);
  await evaluate({ ...model, greedy: 'only', ...settings, runtime, draft: false, onTranscript });
  return transcripts;
}
