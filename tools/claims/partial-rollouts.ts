/** The calendar agent learns by RL to call its tools under an MCP server's names, at uneven delays, with partial rollouts and without. */
import { rm, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { at, type CheckpointRef, jsonLines, type Learner, mean, type Runtime } from '@temperkit/core';
import { digest, readJson, writeJson } from '@temperkit/core/node';
import { type Recipe, type RunEvent, runRecipe } from '@temperkit/pipeline';
import { z } from 'zod';
import { drawTasks } from '../../examples/calendar/dataset.ts';
import { WRITING } from '../../examples/calendar/requests.ts';
import { type Claim, exampleRun, exported, trainingOnly, transcriptsOf } from './claim.ts';
import { type ClaimResult, meanOf, resultOf, stored } from './result.ts';
import { type Curve, meanCurve, timeToScore } from './time-to-score.ts';

const SLOW_CALENDAR = fileURLToPath(new URL('slow-calendar.ts', import.meta.url));

/** Requests that take one search and one write. */
const KINDS = { cancelOne: WRITING.cancelOne, rename: WRITING.rename };
const HARNESS = { from: [{ prompt: 'none', names: 'mcp' }], limits: { turns: 3 } };
const [POINTS, TEST_TASKS, MAX_TOKENS] = [4, 24, 120];
/** The first is the default size, and gives the claim's figure. */
const POOLS = [
  { groups: 8, seconds: 240 },
  { groups: 4, seconds: 150 },
];
type Pool = (typeof POOLS)[number];
const SEEDS = [0, 1];

const stepsSchema = z.array(
  z.object({ seconds: z.number(), checkpoint: z.object({ location: z.string(), version: z.int() }) }),
);

/** Trains until the first step that ends after `seconds`. The weights are saved at each step, to be scored off the clock. */
async function trainFor(seconds: number, recipe: Recipe, runtime: Runtime, out: string) {
  const file = join(out, 'steps.json');
  const known = await readJson(file, stepsSchema);
  if (known) return known;
  // A run that was cut off has lost its clock.
  await rm(out, { recursive: true, force: true });

  let learner: Learner | undefined;
  let start = 0;
  const saves: Promise<{ seconds: number; checkpoint: CheckpointRef }>[] = [];
  const stop = new AbortController();
  function onEvent(event: RunEvent): void {
    if (event.type === 'stage') start = performance.now();
    if (event.type !== 'step' || !learner) return;
    const elapsed = (performance.now() - start) / 1000;
    const saved = learner.save({ directory: join(out, `step-${event.step}`), optimizer: false });
    saves.push(saved.then((checkpoint) => ({ seconds: elapsed, checkpoint })));
    console.error(
      `${basename(out)}: step ${event.step} at ${elapsed.toFixed(0)} s, reward ${event.metrics.reward?.toFixed(2)}`,
    );
    if (elapsed >= seconds) stop.abort();
  }
  const open: Runtime['open'] = async (options) => {
    const model = await runtime.open(options);
    learner = model.learner ?? learner;
    return model;
  };
  await runRecipe({ recipe, runtime: { ...runtime, open }, out, onEvent, signal: stop.signal }).catch(
    (error: unknown) => {
      if (!stop.signal.aborted) throw error;
    },
  );
  const steps = await Promise.all(saves);
  await writeJson(file, steps);
  return steps;
}

export const partialRollouts: Claim = async (context) => {
  const { runtime, out, scaled } = context;
  const { run, domain } = await exampleRun(context, 'calendar');
  const base = await exported(context, run, 'start');
  const [train, test] = [join(out, 'train.jsonl'), join(out, 'test.jsonl')];
  await writeFile(train, jsonLines(drawTasks('train', 200, KINDS)));
  await writeFile(test, jsonLines(drawTasks('validation', scaled(TEST_TASKS), KINDS)));

  async function scoresOf(file: string, checkpoint?: CheckpointRef): Promise<number[]> {
    const scores = await stored(file, async () => {
      const domains = { calendar: { environment: domain.environment, test, harness: HARNESS } };
      const transcripts = await transcriptsOf(context, { base, checkpoint }, { domains, maxTokens: MAX_TOKENS });
      return transcripts.map(({ task, reward }) => ({ cluster: task, value: reward ?? 0 }));
    });
    console.error(`${relative(out, file)}: ${meanOf(scores).toFixed(3)}`);
    return scores.toSorted((a, b) => a.cluster.localeCompare(b.cluster)).map(({ value }) => value);
  }
  const start = { seconds: 0, scores: await scoresOf(join(out, 'start.json')) };

  async function curveOf(pool: Pool, lambda: number, seed: number): Promise<Curve> {
    const recipe = trainingOnly({
      seed,
      model: { base, lora: { rank: 16 } },
      domains: { calendar: { environment: SLOW_CALENDAR, train, harness: HARNESS } },
      rollouts: { groups: pool.groups, groupSize: 4, maxTokens: MAX_TOKENS, lambda },
      rl: { steps: 1000, learningRate: 2e-4, revisitShare: 0 },
      checkpoints: { everyMinutes: 60 },
    });
    const duration = scaled(pool.seconds);
    const folder = join(out, `${pool.groups}-${lambda}-${seed}-${digest([recipe, duration]).slice(0, 8)}`);
    const steps = await trainFor(duration, recipe, runtime, folder);
    const curve = [start];
    for (let point = 1; point <= POINTS; point++) {
      const distance = ({ seconds }: { seconds: number }): number => Math.abs(seconds - (duration * point) / POINTS);
      const { seconds, checkpoint } = at(
        steps.toSorted((a, b) => distance(a) - distance(b)),
        0,
      );
      curve.push({ seconds, scores: await scoresOf(`${checkpoint.location}.json`, checkpoint) });
    }
    return curve;
  }

  const results: ClaimResult[] = [];
  const more: Record<string, number> = {};
  for (const pool of POOLS) {
    const curves: Curve[] = [];
    for (const lambda of [0.75, 1]) {
      const bySeed: Curve[] = [];
      for (const seed of SEEDS) bySeed.push(await curveOf(pool, lambda, seed));
      const curve = meanCurve(bySeed);
      curves.push(curve);
      for (const { seconds, scores } of curve)
        more[`${pool.groups} groups, λ = ${lambda}, at ${seconds.toFixed(0)} s`] = mean(scores);
    }
    const { target, seconds, ci95 } = timeToScore(at(curves, 0), at(curves, 1));
    const [own, other] = [at(seconds, 0), at(seconds, 1)];
    results.push(
      resultOf(`seconds to a score of ${target.toFixed(3)}, in ${pool.groups} groups`, [
        ['λ = 0.75', { score: own, difference: own - other, ci95 }],
        ['λ = 1', { score: other, difference: 0, ci95: [0, 0] }],
      ]),
    );
  }
  return { ...at(results, 0), also: at(results, 1), more };
};
