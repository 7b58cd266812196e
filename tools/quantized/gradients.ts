/** A real model's gradient in fewer bits, against that of the same weights in f32. */
import { join } from 'node:path';
import { at, type OpenOptions, QUANTIZE_FORMATS } from '@temperkit/core';
import type { RuntimeOptions } from '@temperkit/engine';
import { LocalRuntime } from '../../packages/engine/src/local-runtime.ts';
import { type Check, corpusIn, rowOf } from './check.ts';

const WINDOWS = 4;
const LEAST_COSINE = 0.98;

async function gradientOf(
  windows: number[][],
  open: OpenOptions,
  options: RuntimeOptions = {},
): Promise<Float32Array[]> {
  const runtime = new LocalRuntime(options);
  const model = await runtime.open(open);
  await model.learner?.accumulate(windows.map(rowOf));
  const gradient = (model.weights.trainable?.parameters ?? []).map(({ weight }) =>
    weight.read('gradient', 0, weight.rows),
  );
  await model.close();
  await runtime.close();
  return gradient;
}

const dot = (a: Float32Array[], b: Float32Array[]): number =>
  a.reduce((total, values, index) => {
    const others = at(b, index);
    return values.reduce((sum, value, i) => sum + value * (others[i] ?? 0), total);
  }, 0);

function agrees(name: string, ours: Float32Array[], exact: Float32Array[]): boolean {
  const [own, both, theirs] = [dot(ours, ours), dot(ours, exact), dot(exact, exact)];
  const [cosine, error] = [both / Math.sqrt(own * theirs), Math.sqrt(Math.max(0, own - 2 * both + theirs) / theirs)];
  console.log(`${name.padEnd(20)}cosine ${cosine.toFixed(5)}, error ${(100 * error).toFixed(2)}%`);
  return cosine >= LEAST_COSINE;
}

export const gradients: Check = async ({ file, scratch }) => {
  const { directory: base, training } = await corpusIn(file);
  const [windows, train] = [training.slice(0, WINDOWS), { lora: { rank: 16 } }];
  const full = { base, train: 'full' } as const;
  const results = [
    agrees('all weights', await gradientOf(windows, full), await gradientOf(windows, full, { matmul: 'f32' })),
  ];
  for (const quantize of QUANTIZE_FORMATS) {
    const directory = join(scratch, quantize);
    await new LocalRuntime().export({ base, quantize, directory });
    const exact = await gradientOf(windows, { base: directory, train }, { matmul: 'f32' });
    results.push(agrees(`LoRA over ${quantize}`, await gradientOf(windows, { base, quantize, train }), exact));
  }
  return results.every(Boolean);
};
