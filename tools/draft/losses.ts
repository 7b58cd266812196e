/**
 * Acceptance length under the LK loss against KL. A small byte-level Llama is trained on a text, and then a head for it
 * under each loss and seed. For one seed the two heads start alike, and see the same samples in the same order.
 */
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createRandom, deriveSeed, type Model, pick, type Random, type Row, randomInt } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { sftRow } from '@temperkit/rl';
import { acceptanceByPosition, acceptanceLength } from './acceptance.ts';

const SEEDS = [0, 1, 2];
const LOSSES = ['lk', 'kl'] as const;
const CONFIG = {
  model_type: 'llama',
  vocab_size: 128,
  hidden_size: 64,
  intermediate_size: 192,
  num_hidden_layers: 4,
  num_attention_heads: 4,
  initializer_range: 0.06,
};
const [PROMPT_TOKENS, REPLY_TOKENS] = [8, 56];
const TARGET = { steps: 300, batchSize: 16 };
const HEAD = { steps: 200, batchSize: 6, samples: 600 };
const TEST_PROMPTS = 256;
/** A larger batch would be given shorter drafts. */
const TEST_BATCH = 32;

function windowIn(bytes: Uint8Array, length: number, random: Random): number[] {
  const start = randomInt(random, 0, bytes.length - length);
  return [...bytes.subarray(start, start + length)];
}

const rowOf = (tokens: number[], first: number): Row =>
  sftRow({ tokens, mask: tokens.map((_, index) => Number(index >= first)) });

async function train(model: Model, { steps, batchSize }: typeof TARGET, next: () => Row, directory: string) {
  const { learner } = model;
  if (!learner) throw new Error('The model has no learner.');
  for (let step = 0; step < steps; step++) {
    await learner.accumulate(Array.from({ length: batchSize }, next));
    await learner.step({ optimizer: 'muon', learningRate: 0.01 * Math.min((step + 1) / 10, 1 - step / steps) });
  }
  const saved = await learner.save({ directory, optimizer: false });
  await model.close();
  return saved;
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: 'boolean' } } });
const text = positionals.length === 1 ? await readFile(positionals.join()).catch(() => undefined) : undefined;
if (!text || text.length < 100_000) {
  console.error('Usage: npm run -s draft:losses -- FILE [--json], where FILE is English text of 100 kB or more');
  process.exit(2);
}
const ascii = text.filter((byte) => byte < CONFIG.vocab_size);
const cut = Math.floor(0.9 * ascii.length);
const [seen, heldOut] = [ascii.subarray(0, cut), ascii.subarray(cut)];

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-draft-'));
const runtime = createRuntime({ threads: 1 });
try {
  const base = join(scratch, 'base');
  const random = createRandom(0);
  await writeRandomModel(base, CONFIG, { seed: 0 });
  const nextWindow = () => rowOf(windowIn(seen, PROMPT_TOKENS + REPLY_TOKENS, random), 1);
  const checkpoint = await train(
    await runtime.open({ base, train: 'full' }),
    TARGET,
    nextWindow,
    join(scratch, 'target'),
  );

  const requestsFrom = (bytes: Uint8Array, length: number, name: string) =>
    Array.from({ length }, (_, index) => ({
      prompt: windowIn(bytes, PROMPT_TOKENS, random),
      maxTokens: REPLY_TOKENS,
      seed: deriveSeed(name, index),
    }));
  const target = await runtime.open({ base, checkpoint });
  const samples = await Promise.all(
    requestsFrom(seen, HEAD.samples, 'train').map(async (request) =>
      rowOf([...request.prompt, ...(await target.sample(request)).tokens], PROMPT_TOKENS),
    ),
  );
  const tests = requestsFrom(heldOut, TEST_PROMPTS, 'test');

  const results = [];
  for (const seed of SEEDS) {
    for (const loss of LOSSES) {
      const vocabulary = [...new Array(CONFIG.vocab_size).keys()];
      const trainee = await runtime.trainDraft({ base, checkpoint, vocabulary, loss, seed });
      const order = createRandom(deriveSeed('order', seed));
      const { location } = await train(trainee, HEAD, () => pick(samples, order), join(scratch, `${loss}-${seed}`));
      const model = await runtime.open({
        base,
        checkpoint,
        draft: { directory: location, length: 7, rule: 'resample' },
      });
      const replies = [];
      for (let first = 0; first < tests.length; first += TEST_BATCH) {
        replies.push(...(await Promise.all(tests.slice(first, first + TEST_BATCH).map(model.sample))));
      }
      await model.close();
      const byPosition = acceptanceByPosition(replies);
      const length = acceptanceLength(byPosition);
      results.push({ seed, loss, acceptanceLength: length, byPosition });
      (values.json ? console.error : console.log)(`seed ${seed}, ${loss}: acceptance length ${length.toFixed(3)}`);
    }
  }
  if (values.json) console.log(JSON.stringify({ formatVersion: 1, results }));
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
