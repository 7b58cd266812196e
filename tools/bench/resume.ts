/** How long a paused attempt of 4,000 tokens waits for its next, by where its cache is. */
import { join } from 'node:path';
import { at, createRandom, randomInt } from '@temperkit/core';
import { createRuntime, type RuntimeOptions, writeRandomModel } from '@temperkit/engine';
import { type BenchContext, type Comparison, median, type Result } from './comparison.ts';
import { SMALL } from './workloads.ts';

const TOKENS = 4000;
/** With one byte on the device, a cache is written back as soon as it is idle. */
const TIERS = [
  { name: 'device', gauge: 'reusedTokens', limits: {} },
  { name: 'host', gauge: 'hostTokens', limits: { cacheBytes: 1, hostCacheBytes: 2 ** 30 } },
  { name: 'disk', gauge: 'diskTokens', limits: { cacheBytes: 1, diskCacheBytes: 2 ** 30 } },
] as const;

/** The first wait is with no cache, and the others follow a pause. */
async function waitsOf(base: string, options: RuntimeOptions, gauge: (typeof TIERS)[number]['gauge'], repeats: number) {
  const runtime = createRuntime(options);
  try {
    const model = await runtime.open({ base });
    const random = createRandom(1);
    const prompt = Array.from({ length: TOKENS }, () => randomInt(random, 0, SMALL.vocab_size - 1));
    await model.sample({ prompt: [1], maxTokens: 4, seed: 0 });
    const waits: number[] = [];
    while (waits.length <= repeats) {
      const [start, arrivals] = [performance.now(), [] as number[]];
      const onToken = () => void arrivals.push(performance.now());
      prompt.push(...(await model.sample({ prompt, maxTokens: 2, seed: 0, onToken })).tokens);
      waits.push(at(arrivals, 0) - start);
    }
    if ((model.status?.()[gauge] ?? 0) < repeats * TOKENS) throw new Error(`${gauge} shows that a cache was missed`);
    return waits;
  } finally {
    await runtime.close();
  }
}

async function compare({ scratch, threads, repeats }: BenchContext): Promise<Result[]> {
  const base = join(scratch, 'resume');
  await writeRandomModel(base, SMALL, { seed: 0, dtype: 'bf16' });
  const waits: number[][] = [];
  for (const { limits, gauge } of TIERS) {
    waits.push(await waitsOf(base, { threads, cacheDirectory: scratch, ...limits }, gauge, repeats));
  }
  const peer = median(waits.map((each) => at(each, 0)));
  return TIERS.map(({ name }, index) => {
    const ours = median(at(waits, index).slice(1));
    return { name: `resume-${name}`, ours, peer, peerName: 'no cache', unit: 'ms', ratio: peer / ours };
  });
}

export const resume: Comparison = { name: 'resume', run: compare };
