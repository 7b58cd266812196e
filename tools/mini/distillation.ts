/** MOPD against SFT on the experts' trajectories alone. Each arm starts from a copy of a finished run, with its experts. */
import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { EFFORTS, InputError, type Runtime } from '@temperkit/core';
import { type EvalResult, evaluate, findCheckpoint, type Recipe, readRun, runRecipe } from '@temperkit/pipeline';
import { averaged, finishedSummary, scoreAndTokens } from './scores.ts';

const WARM_UP = 'mopd-sft';

/** Trains a copy of `run` again from the SFT warm-up on, with other settings for that. */
async function retrain(runtime: Runtime, run: string, out: string, warmUpSteps: number): Promise<void> {
  const { draft: _, ...recipe } = (await readRun(run)).recipe;
  if (!recipe.mopd) throw new InputError(`${run} has no mopd stage.`);
  const mopd = { ...recipe.mopd, sft: { ...recipe.mopd.sft, steps: warmUpSteps } };
  const changed: Recipe = { ...recipe, mopd, export: false, eval: { ...recipe.eval, split: 'none' } };
  if (existsSync(out)) return;
  const partial = `${out}.partial`;
  await rm(partial, { recursive: true, force: true });
  await cp(run, partial, { recursive: true });
  await runRecipe({ recipe: changed, runtime, out: partial, redo: WARM_UP });
  await rename(partial, out);
}

/** As the run's own evaluation does, with the same seeds. */
async function score(runtime: Runtime, run: string, name: string): Promise<EvalResult[]> {
  const { domains, rollouts, seed, eval: settings } = (await readRun(run)).recipe;
  const { checkpoint } = await findCheckpoint(run, 'cold-start');
  const { maxTokens } = rollouts;
  return evaluate({
    ...(await findCheckpoint(run, name)),
    ...{ runtime, domains, seed, maxTokens, samples: settings.samples, greedy: false, draft: false },
    coldStart: { checkpoint, maxTokens },
    name: 'student',
  });
}

export async function ablateDistillation(runtime: Runtime, out: string, runs: readonly string[]): Promise<string[][]> {
  const arms = new Map<string, { model: string; evals: EvalResult[][] }>();
  const add = (arm: string, evals: EvalResult[], model = 'student') =>
    arms.set(arm, { model, evals: [...(arms.get(arm)?.evals ?? []), evals] });

  for (const run of runs) {
    console.error(run);
    const { evals, stages } = await finishedSummary(run);
    const [warmUp, mopd] = [WARM_UP, 'mopd'].map((id) => stages.find((stage) => stage.id === id));
    if (!warmUp || !mopd) throw new InputError(`${run} lacks the SFT warm-up or distillation.`);
    const equalSteps = Math.round((warmUp.steps * (warmUp.seconds + mopd.seconds)) / warmUp.seconds);
    const [alone, longer] = [join(out, `${basename(run)}-mopd-alone`), join(out, `${basename(run)}-longer-sft`)];
    await retrain(runtime, run, alone, 0);
    await retrain(runtime, run, longer, equalSteps);
    add('the experts', evals, 'expert');
    add('SFT alone', await score(runtime, run, 'primed-student'));
    add('SFT alone, for as long as both', await score(runtime, longer, 'primed-student'));
    add('MOPD alone', await score(runtime, alone, 'student'));
    add('SFT, then MOPD', evals);
  }

  const efforts = EFFORTS.toReversed();
  return [
    ['score at tokens, over all domains', ...efforts],
    ...[...arms].map(([arm, { model, evals }]) => [
      arm,
      ...efforts.map((effort) => scoreAndTokens(averaged(evals, { model, effort }))),
    ]),
  ];
}
