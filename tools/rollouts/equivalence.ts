/**
 * Whether partial rollouts learn what whole ones do: RL on sums of digits, from one cold start.
 *
 * There is no validation set, so each score is the last step's, and nothing is chosen. It fails if, on as many groups,
 * λ = 0.75 scores lower than λ = 1 by more than the seeds' noise, or leaves an attempt behind.
 */

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { at, jsonLines, mean, sum, type Trajectory } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { parseRecipe, type RecipeInput, runRecipe } from '@temperkit/pipeline';
import { digitSums } from '../../apps/cli/src/recipes/digit-sums.ts';
import { writeTinyModel } from '../../apps/cli/src/recipes/tiny-model.ts';
import { type LoggedGroup, readStage, sampledCount } from './run-files.ts';

const SEEDS = [1, 2, 3];
const [STEPS, GROUPS, GROUP_SIZE] = [40, 16, 8];
/** Student's t for a two-sided 95% interval, with the 4 degrees of freedom of two sets of three seeds. */
const T_95 = 2.776;

const { values: flags } = parseArgs({ options: { threads: { type: 'string', default: '1' } } });
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-equivalence-'));
const path = (name: string): string => join(scratch, name);
const runtime = createRuntime({ threads: Number(flags.threads) });

async function run(out: string, recipe: RecipeInput): Promise<number> {
  const domains = { sums: { train: path('train.jsonl'), test: path('test.jsonl'), verifier: 'number' } };
  const shared = { domains, eval: { base: false, greedy: false, maxTokens: 48 } };
  const { evals } = await runRecipe({ recipe: parseRecipe({ ...shared, ...recipe }), runtime, out: path(out) });
  return at(evals, evals.length - 1).score;
}

/** For each group that was begun, in order: the rounds that it spent in the pool, and whether it was trained. */
function staysOf(groups: readonly LoggedGroup[], steps: number) {
  const stays: { rounds: number; isTrained: boolean }[] = [];
  for (let step = 1, trained = 0; step <= steps; step++) {
    while (stays.length < trained + GROUPS) stays.push({ rounds: 0, isTrained: false });
    for (const stay of stays) stay.rounds += Number(!stay.isTrained);
    for (const { index } of groups.filter((group) => group.step === step)) {
      if (at(stays, index).isTrained) throw new Error(`group ${index} was trained twice`);
      at(stays, index).isTrained = true;
      trained++;
    }
  }
  return stays;
}

async function trial(name: string, seed: number, steps: number, rollouts: RecipeInput['rollouts']) {
  const out = `${name}-${seed}`;
  const score = await run(out, {
    seed,
    model: path('cold/model'),
    rollouts: { groups: GROUPS, groupSize: GROUP_SIZE, maxTokens: 48, ...rollouts },
    rl: { steps, learningRate: 2e-4 },
    export: false,
  });
  const logged = await readStage(path(out), 'rl-sums');
  const attempts = logged.groups.flatMap((group) => group.attempts.map(({ trajectory }) => trajectory));
  const stays = staysOf(logged.groups, steps);
  const byToken = (key: 'staleShare' | 'maskedShare') =>
    sum(logged.steps.map((step) => (step[key] ?? 0) * step.trainedTokens)) /
    sum(logged.steps.map((step) => step.trainedTokens));
  const wasPaused = ({ spans }: Trajectory) => new Set(spans.flatMap(({ versions }) => versions)).size > 1;
  const result = {
    score,
    steps,
    groups: logged.groups.length,
    missingAttempts: GROUP_SIZE * logged.groups.length - attempts.length,
    mostRounds: Math.max(...stays.map(({ rounds }) => rounds)),
    mostRoundsOfUntrained: Math.max(0, ...stays.filter(({ isTrained }) => !isTrained).map(({ rounds }) => rounds)),
    tokens: mean(attempts.map(sampledCount)),
    longShare: mean(attempts.map((attempt) => Number(sampledCount(attempt) >= 24))),
    pausedShare: mean(attempts.map((attempt) => Number(wasPaused(attempt)))),
    pausedTokens: mean(attempts.filter(wasPaused).map(sampledCount)),
    staleShare: byToken('staleShare'),
    maskedShare: byToken('maskedShare'),
    logprobGap: Math.max(...logged.steps.map(({ logprobGap }) => logprobGap ?? 0)),
    keptCacheGap: mean(logged.steps.flatMap(({ keptCacheGap }) => keptCacheGap ?? [])),
    maxKeptCacheGap: Math.max(...logged.steps.map(({ maxKeptCacheGap }) => maxKeptCacheGap ?? 0)),
  };
  console.error(name, seed, JSON.stringify(result));
  return result;
}
type Trial = Awaited<ReturnType<typeof trial>>;

async function arm(
  name: string,
  stepsOf: (index: number) => number,
  rollouts: RecipeInput['rollouts'],
): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const [index, seed] of SEEDS.entries()) trials.push(await trial(name, seed, stepsOf(index), rollouts));
  return trials;
}

function differenceOf(ours: readonly Trial[], whole: readonly Trial[]) {
  const scoresOf = (trials: readonly Trial[]) => trials.map(({ score }) => score);
  const variance = (scores: number[]) => sum(scores.map((score) => (score - mean(scores)) ** 2)) / (scores.length - 1);
  const [a, b] = [scoresOf(ours), scoresOf(whole)];
  return {
    score: mean(a),
    difference: mean(a) - mean(b),
    noise: T_95 * Math.sqrt((variance(a) + variance(b)) / SEEDS.length),
  };
}

try {
  await writeTinyModel(path('base'), { width: 64, layers: 2 });
  const files = digitSums({ demonstrations: 12_000, train: 400, validation: 0, test: 1000 });
  for (const [name, rows] of Object.entries(files)) await writeFile(path(`${name}.jsonl`), jsonLines(rows));
  const sft = { data: path('demonstrations.jsonl'), epochs: 6, batchSize: 32, learningRate: 2e-3, warmupSteps: 30 };
  const coldStart = await run('cold', { model: path('base'), sft });

  const whole = await arm('whole', () => STEPS, { lambda: 1 });
  const sameSteps = await arm('same-steps', () => STEPS, { lambda: 0.75, cache: 'recompute' });
  // A partial round trains fewer groups, so it takes more steps to see as many.
  const matched = (index: number) => Math.round((STEPS * STEPS * GROUPS) / at(sameSteps, index).groups);
  const sameGroups = await arm('same-groups', matched, { lambda: 0.75, cache: 'recompute' });
  const kept = await arm('kept', matched, { lambda: 0.75, cache: 'keep' });

  const arms = Object.entries({ whole, sameSteps, sameGroups, kept });
  const results = Object.fromEntries(arms.map(([name, trials]) => [name, { ...differenceOf(trials, whole), trials }]));
  const { difference, noise } = differenceOf(sameGroups, whole);
  const all = arms.flatMap(([, trials]) => trials);
  const problems = [
    all.some(({ score }) => score <= coldStart) && 'a run learned nothing',
    difference < -noise && 'λ = 0.75 scored lower than λ = 1',
    all.some(({ missingAttempts }) => missingAttempts > 0) && 'a group was trained without all its attempts',
    all.some(({ mostRounds }) => mostRounds > STEPS / 4) && 'a group was starved',
  ].filter(Boolean);
  console.log(JSON.stringify({ coldStart, ...results, problems }, null, 1));
  process.exitCode = Number(problems.length > 0);
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true, force: true });
}
