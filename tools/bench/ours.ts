/** Our side of the benchmark, through the public `Runtime`. `side.ts` describes the protocol. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { loadChatFormat, type Prompt } from '@temperkit/chat';
import { at, deriveSeed, type Learner, QUANTIZATION_REPORT, type Row, type SampleRequest } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { imageFromFile } from '@temperkit/images';
import { describeCpu } from '@temperkit/native';
import { groupAdvantages } from '@temperkit/rl';
import { jobSchema } from './workloads.ts';

/** One step's tokens arrive together, and a step takes longer than this. */
const SAME_STEP_MS = 1;

const { values, positionals } = parseArgs({ options: { unpack: { type: 'boolean' } }, allowPositionals: true });
const job = jobSchema.parse(JSON.parse(readFileSync(at(positionals, 0), 'utf8')));
const qat = !values.unpack && existsSync(join(job.model, QUANTIZATION_REPORT));
const runtime = createRuntime({ backend: 'native', threads: job.threads });
const mode = job.rank ? { lora: { rank: job.rank } } : 'full';
const model = await runtime.open({
  base: job.model,
  qat,
  quantize: job.quantize,
  train: job.kind === 'decode' ? undefined : mode,
});

function learner(): Learner {
  if (!model.learner) throw new Error('the model was not opened for training');
  return model.learner;
}

async function sampleFully(prompt: number[], options: Omit<SampleRequest, 'prompt' | 'maxTokens'>) {
  const sample = await model.sample({ prompt, maxTokens: job.newTokens, ...options });
  if (sample.tokens.length !== job.newTokens) throw new Error(`a sample stopped early (${sample.stopReason})`);
  return sample;
}

/** The clock starts once every prompt has been read, and only later tokens count. */
async function decode(prompts: number[][]) {
  const arrivals = await Promise.all(
    prompts.map(async (prompt) => {
      const times: number[] = [];
      await sampleFully(prompt, { seed: 0, temperature: 0, onToken: () => times.push(performance.now()) });
      return times;
    }),
  );
  const start = Math.max(...arrivals.map((times) => at(times, 0)));
  const later = arrivals.flat().filter((time) => time > start + SAME_STEP_MS);
  return { tokens: later.length, seconds: (performance.now() - start) / 1000 };
}

async function train(prompts: number[][]) {
  const rows = prompts.map((tokens): Row => {
    const mask = tokens.map((_, i) => (i > 0 ? 1 : 0));
    return { tokens, mask, temperature: 1, objective: { kind: 'weights', weights: mask.slice(1) } };
  });
  const start = performance.now();
  await learner().accumulate(rows);
  return { tokens: prompts.flat().length, seconds: (performance.now() - start) / 1000 };
}

async function sampleGroup({ tokens: prompt, media }: Prompt): Promise<Row[]> {
  const samples = await Promise.all(
    Array.from({ length: job.attempts }, (_, attempt) =>
      sampleFully(prompt, { seed: deriveSeed(at(prompt, 0), attempt), temperature: 1, media }),
    ),
  );
  // The mean id, as on TRL's side. It differs between attempts, so every row has an advantage and is trained.
  const advantages = groupAdvantages(samples.map(({ tokens }) => tokens.reduce((a, b) => a + b) / tokens.length / 1e4));
  return samples.map(({ tokens, logprobs }, attempt) => ({
    tokens: [...prompt, ...tokens],
    media,
    mask: [...prompt.map(() => 0), ...tokens.map(() => 1)],
    temperature: 1,
    objective: {
      kind: 'policy',
      samplerLogprobs: logprobs,
      advantages: tokens.map(() => advantages[attempt] ?? 0),
      ratioBounds: [0.5, 2],
      logRatioPenalty: 0.01,
    },
  }));
}

const format = job.pictures && (await loadChatFormat(job.model));

async function promptsOf(round: number): Promise<Prompt[]> {
  if (!format || !job.pictures) return at(job.rounds, round).map((tokens) => ({ tokens }));
  const asked = job.pictures
    .slice(round * job.prompts, (round + 1) * job.prompts)
    .map(async ({ file, question }) =>
      format.prompt([{ role: 'user', content: question, images: [await imageFromFile(file)] }]),
    );
  return Promise.all(asked);
}

async function rl(_: number[][], round: number) {
  const start = performance.now();
  const prompts = await promptsOf(round);
  await learner().accumulate((await Promise.all(prompts.map(sampleGroup))).flat());
  const { tokens, skipped } = await learner().step({ learningRate: 1e-6 });
  if (skipped || tokens !== job.prompts * job.attempts * job.newTokens) throw new Error('not every token was trained');
  return { tokens, seconds: (performance.now() - start) / 1000 };
}

for await (const round of createInterface({ input: process.stdin })) {
  const timing = await { decode, train, rl }[job.kind](at(job.rounds, Number(round)), Number(round));
  const setup = `native, ${describeCpu().isa}, ${job.quantize ?? 'bf16'} weights${qat ? ', MXFP4 experts' : ''}`;
  console.log(JSON.stringify({ ...timing, peakBytes: process.resourceUsage().maxRSS * 1024, setup }));
}
await runtime.close();
