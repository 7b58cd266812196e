/** Our side of the race, at default settings. Each figure is the median of three rounds, after one to warm up. */
import type { Model } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { findGpu } from '@temperkit/native';
import { median } from '../bench/comparison.ts';
import { samplerGap, tokensFrom } from './agreement.ts';
import { gpuSchema, isEmulated, print } from './lines.ts';
import { rowOf, workloadsOn } from './workloads.ts';

const gpu = gpuSchema.parse(findGpu().gpu);
const { config, promptTokens, newTokens, batch, rows, rowTokens } = workloadsOn(isEmulated(gpu));
const base = 'random-model';
const sequences = (count: number, length: number, round: number): number[][] =>
  Array.from({ length: count }, (_, index) => tokensFrom(round * count + index, length, config.vocab_size));

async function medianRate(rateOf: (round: number) => Promise<number>): Promise<number> {
  const rates: number[] = [];
  for (let round = 0; round < 4; round++) rates.push(await rateOf(round));
  return median(rates.slice(1));
}

/** From when every sequence has its first token, so that no prompt is counted. */
const decodingRate = (model: Model, count: number): Promise<number> =>
  medianRate(async (round) => {
    let [started, start, tokens] = [0, 0, 0];
    const sample = (prompt: number[], seed: number) => {
      let isFirst = true;
      const onToken = (): void => {
        if (started === count) tokens++;
        if (isFirst && ++started === count) start = performance.now();
        isFirst = false;
      };
      return model.sample({ prompt, seed, maxTokens: newTokens, onToken });
    };
    await Promise.all(sequences(count, promptTokens, round).map(sample));
    return (1000 * tokens) / (performance.now() - start);
  });

await writeRandomModel(base, config, { seed: 0, dtype: 'bf16', period: 100_003 });
const runtime = createRuntime({ device: 'cuda' });
const { parameters } = await runtime.describe(base);

const plain = await runtime.open({ base });
const alone = await decodingRate(plain, 1);
print({ workload: 'decode-1', tokensPerSecond: alone, bandwidthShare: (alone * 2 * parameters) / gpu.bytesPerSecond });
print({ workload: 'decode-batch', sequences: batch, tokensPerSecond: await decodingRate(plain, batch) });
const gap = await samplerGap(plain, sequences(3, promptTokens, 9), newTokens);
print({ workload: 'sampler-against-trainer', matches: gap === 0, samplerGap: gap });
await plain.close();

const packed = await runtime.open({ base, quantize: 'mxfp4' });
print({ workload: 'decode-1-mxfp4', tokensPerSecond: await decodingRate(packed, 1) });
await packed.close();

const { learner } = await runtime.open({ base, train: 'full' });
const tokensPerSecond = await medianRate(async (round) => {
  const all = sequences(rows, rowTokens, round).map(rowOf);
  const start = performance.now();
  await learner?.accumulate(all);
  const result = await learner?.step();
  if (!result || result.skipped) throw new Error(`The step was skipped: ${result?.skipped}.`);
  return (1000 * rows * rowTokens) / (performance.now() - start);
});
print({ workload: 'train', tokensPerSecond });
await runtime.close();
