/** The protocol of a claim about training: each side is tuned alike on validation, trained at every seed, and tested once. */
import { join } from 'node:path';
import { at, mean, type Observation, type Runtime } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { type RecipeInput, type RunEvent, readSummary, runRecipe } from '@temperkit/pipeline';
import { trainingOnly } from './claim.ts';
import { type ClaimResult, compared, meanOf, resultOf, type SideResult, stored } from './result.ts';

export type HeldOut = 'validation' | 'test';

export interface Side {
  /** The learning rates to choose from. Every side has as many. */
  rates: readonly number[];
  /** The stage whose time is the side's compute. */
  stage: string;
  recipe(learningRate: number): RecipeInput;
}

export interface Contest {
  metric: string;
  lowerIsBetter?: true;
  /** The first has the technique, and the last is without it. */
  sides: Record<string, Side>;
  /** Tuning is at the first. */
  seeds: readonly number[];
  /** Called when a run has its folder, and before it trains. */
  onStart?(run: string, seed: number): void;
  /** One value for each task, under a name that is the same for every run. */
  score(run: string, split: HeldOut, side: string): Promise<Observation[]>;
}

export interface TunedSide extends Required<SideResult> {
  /** By learning rate. */
  validation: Record<string, number>;
  /** The folder of its run at the first seed. */
  run: string;
  /** On the test, at every seed. */
  observations: Observation[];
}

/** Run it again to resume. */
export async function runContest(contest: Contest, runtime: Runtime, out: string): Promise<ClaimResult<TunedSide>> {
  const { metric, seeds } = contest;

  async function trial(name: string, side: Side, rate: number, seed: number, split: HeldOut) {
    const recipe = trainingOnly({ ...side.recipe(rate), seed });
    const run = join(out, `${name}-${rate}-${seed}`);
    // A run refuses to go on under other settings, so a changed recipe never meets an old score.
    const observations = await stored(join(run, `${split}.${digest([recipe, metric])}.json`), async () => {
      const onEvent = ({ type }: RunEvent): void => void (type === 'start' && contest.onStart?.(run, seed));
      await runRecipe({ recipe, runtime, out: run, onEvent });
      return contest.score(run, split, name);
    });
    const { stages = [] } = (await readSummary(run)) ?? {};
    const seconds = stages.find(({ id }) => id === side.stage)?.seconds ?? Number.NaN;
    const label = `${name}, rate ${rate}, seed ${seed}, ${seconds.toFixed(0)} s`;
    console.error(`${label}: ${meanOf(observations).toFixed(3)} on ${split}`);
    return { run, seconds, observations };
  }

  // No test is seen until every side is tuned.
  const tuned = [];
  for (const [name, side] of Object.entries(contest.sides)) {
    const validation: Record<string, number> = {};
    for (const rate of side.rates.length > 1 ? side.rates : []) {
      validation[rate] = meanOf((await trial(name, side, rate, at(seeds, 0), 'validation')).observations);
    }
    const ranked = side.rates.toSorted((a, b) => (validation[b] ?? 0) - (validation[a] ?? 0));
    if (contest.lowerIsBetter) ranked.reverse();
    tuned.push({ name, side, validation, learningRate: at(ranked, 0) });
  }
  const tested = [];
  for (const { name, side, ...tuning } of tuned) {
    const trials = [];
    for (const seed of seeds) trials.push(await trial(name, side, tuning.learningRate, seed, 'test'));
    tested.push({ name, tuning, trials, all: trials.flatMap(({ observations }) => observations) });
  }

  const control = at(tested, tested.length - 1).all;
  const results = tested.map(({ name, tuning, trials, all }): [string, TunedSide] => [
    name,
    {
      ...compared(all, control),
      bySeed: trials.map(({ observations }) => meanOf(observations)),
      ...tuning,
      seconds: mean(trials.map(({ seconds }) => seconds)),
      run: at(trials, 0).run,
      observations: all,
    },
  ]);
  return resultOf(metric, results);
}
