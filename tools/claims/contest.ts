/** The protocol of every claim: each side is tuned alike on validation, trained at every seed, and tested once. */
import { join } from 'node:path';
import { at, clusterBootstrap, mean, type Observation, type Runtime } from '@temperkit/core';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { parseRecipe, type RecipeInput, type RunEvent, readSummary, runRecipe } from '@temperkit/pipeline';
import { z } from 'zod';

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
  /** The first has the technique, and the last is without it. */
  sides: Record<string, Side>;
  /** Tuning is at the first. */
  seeds: readonly number[];
  /** Called when a run has its folder, and before it trains. */
  onStart?(run: string, seed: number): void;
  /** One value for each task, the more the better, under a name that is the same for every run. */
  score(run: string, split: HeldOut, side: string): Promise<Observation[]>;
}

export interface SideResult {
  /** On the test, over all seeds. */
  score: number;
  bySeed: number[];
  /** Less the last side's, with the interval of that. */
  difference: number;
  ci95: [number, number];
  learningRate: number;
  /** By learning rate. */
  validation: Record<string, number>;
  /** Of one training, on average. */
  seconds: number;
  /** The folder of its run at the first seed. */
  run: string;
}

export interface ClaimResult {
  metric: string;
  with: number;
  without: number;
  ci95: [number, number];
  sides: Record<string, SideResult>;
}

const observationsSchema = z.array(z.object({ cluster: z.string(), value: z.number() }));

export const meanOf = (observations: readonly Observation[]): number => mean(observations.map(({ value }) => value));

/** Measures once, and keeps the result in `file`. */
export async function stored(file: string, measure: () => Promise<Observation[]>): Promise<Observation[]> {
  const known = await readJson(file, observationsSchema);
  if (known) return known;
  const observations = await measure();
  await writeJson(file, observations);
  return observations;
}

/** The bootstrap resamples tasks, each with its mean over the seeds. So it leaves out how much the seeds differ. */
export function pairedInterval(own: readonly Observation[], other: readonly Observation[]): [number, number] {
  const scoreAt = (task: string, observations: readonly Observation[]): number => {
    const found = observations.filter(({ cluster }) => cluster === task);
    if (found.length === 0) throw new Error(`Only one side has a score for task ${task}.`);
    return meanOf(found);
  };
  const tasks = [...new Set([...own, ...other].map(({ cluster }) => cluster))].sort();
  const differences = tasks.map((cluster) => ({ cluster, value: scoreAt(cluster, own) - scoreAt(cluster, other) }));
  return clusterBootstrap(differences, 0).ci95;
}

/** Run it again to resume. */
export async function runContest(contest: Contest, runtime: Runtime, out: string): Promise<ClaimResult> {
  const { metric, seeds } = contest;

  async function trial(name: string, side: Side, rate: number, seed: number, split: HeldOut) {
    const recipe = parseRecipe({ ...side.recipe(rate), seed, export: false, eval: { split: 'none' } });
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
    const scores: number[] = [];
    for (const rate of side.rates) {
      scores.push(meanOf((await trial(name, side, rate, at(seeds, 0), 'validation')).observations));
    }
    const validation = Object.fromEntries(side.rates.map((rate, i) => [rate, at(scores, i)]));
    tuned.push({ name, side, validation, learningRate: at(side.rates, scores.indexOf(Math.max(...scores))) });
  }
  const tested = [];
  for (const { name, side, ...tuning } of tuned) {
    const trials = [];
    for (const seed of seeds) trials.push(await trial(name, side, tuning.learningRate, seed, 'test'));
    tested.push({ name, tuning, trials, all: trials.flatMap(({ observations }) => observations) });
  }

  const control = at(tested, tested.length - 1).all;
  const results = tested.map(({ name, tuning, trials, all }): [string, SideResult] => [
    name,
    {
      score: meanOf(all),
      bySeed: trials.map(({ observations }) => meanOf(observations)),
      difference: meanOf(all) - meanOf(control),
      ci95: pairedInterval(all, control),
      ...tuning,
      seconds: mean(trials.map(({ seconds }) => seconds)),
      run: at(trials, 0).run,
    },
  ]);
  const [, { score, ci95 }] = at(results, 0);
  return { metric, with: score, without: meanOf(control), ci95, sides: Object.fromEntries(results) };
}
