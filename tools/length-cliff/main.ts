/** Trains a tiny model against a judge that favours length, without the length cliff and with it. */

import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { at, jsonLines, mean } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { parseRecipe, runRecipe } from '@temperkit/pipeline';
import { z } from 'zod';
import { writeTinyModel } from '../../apps/cli/src/recipes/tiny-model.ts';
import { demonstrations, requests } from './data.ts';

const SIGMA = 1.5;
const JUDGE = fileURLToPath(new URL('verbose-judge.ts', import.meta.url));

const { values: flags } = parseArgs({
  options: {
    seed: { type: 'string', default: '0' },
    threads: { type: 'string', default: '1' },
    json: { type: 'boolean' },
  },
});

/** With no validation tasks the last checkpoint is kept, so no selection can hide a drift. */
const recipeFor = (sigma: number | null) => ({
  seed: Number(flags.seed),
  model: './base',
  domains: { pieces: { train: 'train.jsonl', test: 'test.jsonl', judge: { file: JUDGE, sigma, baselineSamples: 8 } } },
  sft: { data: 'sft.jsonl', epochs: 3, batchSize: 32, learningRate: 3e-3, warmupSteps: 10 },
  rollouts: { groups: 8, groupSize: 6, maxTokens: 64 },
  rl: { steps: 40, learningRate: 5e-4 },
  eval: { samples: 4, greedy: false, base: false },
  export: false,
});

async function linesOf<T>(folder: string, prefix: string, schema: z.ZodType<T>): Promise<T[]> {
  const names = (await readdir(folder)).filter((name) => name.startsWith(prefix));
  const text = await readFile(join(folder, at(names, 0)), 'utf8');
  return text
    .trimEnd()
    .split('\n')
    .map((line) => schema.parse(JSON.parse(line)));
}

const baselineSchema = z.object({ task: z.string(), questions: z.array(z.object({ baseLength: z.number() })) });
const evalSchema = z.object({
  task: z.string(),
  attempts: z.array(z.object({ reply: z.object({ content: z.string() }) })),
});

/** A model's replies to the test tasks, each against its own task's ℓ₀. A token is a byte. */
async function lengthsOf(out: string, model: string) {
  const baselines = await linesOf(join(out, 'judge', 'pieces'), 'cold-start.', baselineSchema);
  const baseLengths = new Map(baselines.map(({ task, questions }) => [task, at(questions, 0).baseLength]));
  const replies = (await linesOf(join(out, 'evals'), `${model}.`, evalSchema)).flatMap(({ task, attempts }) =>
    attempts.map(({ reply }) => ({
      tokens: Buffer.byteLength(reply.content),
      base: baseLengths.get(task) ?? Number.NaN,
    })),
  );
  return {
    replies: replies.length,
    tokens: mean(replies.map(({ tokens }) => tokens)),
    timesBase: mean(replies.map(({ tokens, base }) => tokens / base)),
    overLimit: mean(replies.map(({ tokens, base }) => Number(tokens > SIGMA * base))),
  };
}

const directory = await mkdtemp(join(tmpdir(), 'temperkit-length-cliff-'));
const runtime = createRuntime({ threads: Number(flags.threads) });
try {
  await writeTinyModel(join(directory, 'base'), { width: 32, layers: 2 });
  const files = { sft: demonstrations(1000, 2000), train: requests(4000, 160), test: requests(5000, 100) };
  for (const [name, rows] of Object.entries(files)) await writeFile(join(directory, `${name}.jsonl`), jsonLines(rows));

  const [free, held] = [join(directory, 'free'), join(directory, 'held')];
  const run = (sigma: number | null, out: string, ...set: string[]) =>
    runRecipe({ recipe: parseRecipe(recipeFor(sigma), { directory, set }), runtime, out });
  // Both runs resume from one cold start.
  await run(null, free, 'rl=', 'eval.split=none');
  await cp(free, held, { recursive: true });
  await run(null, free);
  await run(SIGMA, held);

  const rows = {
    'cold start': await lengthsOf(held, 'cold-start'),
    'no cliff': await lengthsOf(free, 'expert'),
    'with the cliff': await lengthsOf(held, 'expert'),
  };
  const passed = rows['no cliff'].timesBase > SIGMA && rows['with the cliff'].timesBase <= SIGMA;
  if (flags.json) console.log(JSON.stringify({ sigma: SIGMA, rows, passed }));
  else
    console.table(
      Object.entries(rows).map(([name, row]) => ({
        name,
        ...Object.fromEntries(Object.entries(row).map(([key, value]) => [key, Number(value.toFixed(3))])),
      })),
    );
  if (!passed) {
    console.error(`Expected a mean length over ${SIGMA} ℓ₀ without the cliff, and within it with the cliff.`);
    process.exitCode = 1;
  }
} finally {
  await runtime.close();
  await rm(directory, { recursive: true, force: true });
}
