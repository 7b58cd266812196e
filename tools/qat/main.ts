/**
 * Fine-tunes one model twice on the same text, in 16 bits and with MXFP4 MLPs, and compares their held-out losses with
 * that of quantising the first afterwards. `npm run qat -- WIKITEXT_FILE [--model NAME] [--out DIR] [--train ARM]`
 */

import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { loadChatFormat } from '@temperkit/chat';
import { at, type CheckpointRef, createRandom, InputError, mean, shuffled } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { sftRow } from '@temperkit/rl';
import { z } from 'zod';
import { readCorpus } from './corpus.ts';

const WINDOWS_A_STEP = 4;
const PEAK_RATE = 2e-4;
const WARMUP_STEPS = 8;
const armSchema = z.enum(['16-bit', 'qat']);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M' },
    out: { type: 'string', default: 'runs/qat' },
    train: { type: 'string' },
  },
});
const [file] = positionals;
if (!file) throw new InputError("Give the path of WikiText-2's valid.txt.");
process.chdir(process.env.INIT_CWD ?? '.');
const runtime = createRuntime();
const base = values.model;
// Only the tokenizer is used, and a base model has no template.
const template = '{% for message in messages %}{{ message.content + eos_token }}{% endfor %}';
const { tokenizer } = await loadChatFormat((await runtime.describe(base)).directory, { template });
const { training, heldOut } = await readCorpus(file, tokenizer);
const steps = training.length / WINDOWS_A_STEP;

const lossOf = (logprobs: Float32Array): number => -mean([...logprobs]);
const rateAt = (step: number): number => PEAK_RATE * Math.min((step + 1) / WARMUP_STEPS, 1) * (1 - step / steps);

/** An arm that `--out` already holds is not trained again. */
async function fineTune(arm: z.output<typeof armSchema>): Promise<CheckpointRef> {
  const location = resolve(values.out, arm);
  if (existsSync(location)) return { location, version: steps };
  await mkdir(values.out, { recursive: true });
  const model = await runtime.open({ base, train: 'full', ...(arm === 'qat' && { qat: true }) });
  const { learner } = model;
  if (!learner) throw new Error('the model was not opened for training');
  const rows = shuffled(training, createRandom(0)).map((tokens) =>
    sftRow({ tokens, mask: tokens.map((_, i) => Math.min(i, 1)) }),
  );
  for (let step = 0; step < steps; step++) {
    const scored = await learner.accumulate(rows.slice(step * WINDOWS_A_STEP, (step + 1) * WINDOWS_A_STEP));
    await learner.step({ learningRate: rateAt(step) });
    console.error(`${arm} ${step + 1}/${steps}: loss ${mean(scored.map((row) => lossOf(row.logprobs))).toFixed(3)}`);
  }
  const saved = await learner.save({ directory: location, optimizer: false });
  await model.close();
  return saved;
}

/** One loss for each held-out window, in nats per token. */
async function heldOutLosses(name: string, options: { checkpoint?: CheckpointRef; qat?: true }): Promise<number[]> {
  const model = await runtime.open({ base, ...options });
  const losses = await Promise.all(heldOut.map(async (tokens) => lossOf(await model.score({ tokens }))));
  await model.close();
  console.log(`${name.padEnd(24)}${mean(losses).toFixed(4)}`);
  return losses;
}

async function compare(): Promise<void> {
  const [plain, aware] = [await fineTune('16-bit'), await fineTune('qat')];
  const sixteen = await heldOutLosses('16-bit', { checkpoint: plain });
  const afterwards = await heldOutLosses('quantised afterwards', { checkpoint: plain, qat: true });
  const qat = await heldOutLosses('QAT', { checkpoint: aware, qat: true });
  const wins = qat.filter((loss, i) => loss < at(afterwards, i)).length;
  const share = (mean(afterwards) - mean(qat)) / (mean(afterwards) - mean(sixteen));
  console.log(
    `QAT wins back ${(100 * share).toFixed(0)}% of the loss, and is ahead on ${wins} of ${qat.length} windows.`,
  );
}

await (values.train === undefined ? compare() : fineTune(armSchema.parse(values.train)));
await runtime.close();
