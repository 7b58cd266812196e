/** A small model of each family on the GPU: against transformers, through a training step, and sampler against trainer. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, type OpenOptions, sum } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { z } from 'zod';
import { samplerGap, tokensFrom } from './agreement.ts';
import { print } from './lines.ts';
import { rowOf } from './workloads.ts';

/** Of the mean gap from transformers in f32. The emulation's worst is about half of it. */
const TOLERANCE = 0.03;
const VOCABULARY = 67;
const LORA = { lora: { rank: 4 } };
const QUANTIZED = ['qwen3', 'qwen3-moe'];

const expectedSchema = z.object({ tokens: z.array(z.number()), logprobs: z.array(z.number()) });
const runtime = createRuntime({ device: 'cuda' });

async function check(family: string, options: Pick<OpenOptions, 'train' | 'quantize'>): Promise<void> {
  const base = join('models', family);
  const expected = expectedSchema.parse(JSON.parse(readFileSync(join(base, 'expected.json'), 'utf8')));
  const model = await runtime.open({ base, ...options });
  const before = await model.score({ tokens: expected.tokens });
  const meanGap = sum(expected.logprobs.map((logprob, i) => Math.abs(logprob - at(before, i)))) / before.length;
  await model.learner?.accumulate([rowOf(expected.tokens)]);
  await model.learner?.step({ learningRate: 1e-3 });
  const gain = sum([...(await model.score({ tokens: expected.tokens }))]) - sum([...before]);
  const gap = await samplerGap(
    model,
    [17, 25].map((length) => tokensFrom(1, length, VOCABULARY)),
    6,
  );
  await model.close();
  const matches = (options.quantize !== undefined || meanGap < TOLERANCE) && gain > 0 && gap === 0;
  print({ family, ...options, matches, meanGap, gain, samplerGap: gap });
}

for (const family of readdirSync('models')) await check(family, { train: 'full' });
for (const family of QUANTIZED) {
  for (const quantize of [undefined, 'int8', 'int4', 'mxfp4'] as const) await check(family, { train: LORA, quantize });
}
await runtime.close();
