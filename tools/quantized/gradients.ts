/** A real model's gradient by the default backward products, against that by products in f32. */
import { at, type OpenOptions, QUANTIZE_FORMATS } from '@temperkit/core';
import { LocalRuntime } from '../../packages/engine/src/local-runtime.ts';
import { isBlockPrecision } from '../../packages/engine/src/ops/block-rounding.ts';
import type { Ops, Weight } from '../../packages/engine/src/ops/ops.ts';
import { type Check, corpusIn, rowOf } from './check.ts';

const WINDOWS = 4;
const LEAST_COSINE = 0.99;

/** Leaves every forward pass as it is, and sends gradients back through an f32 copy of each quantised matrix. */
function widenBackward(ops: Ops): void {
  const linear = ops.linear.bind(ops);
  const copies = new Map<Weight, Weight>();
  const copyOf = (weight: Weight): Weight => {
    const { rows, columns } = weight;
    const copy = ops.createWeight({ kind: 'matrix', rows, columns, precision: 'f32', trainable: false });
    copy.write('master', 0, ops.embed(weight, Int32Array.from(Array(rows).keys())).output.dataSync<'float32'>());
    copies.set(weight, copy);
    return copy;
  };
  ops.adaptedLinear = undefined;
  ops.linear = (x, weight, ...rest) => {
    const traced = linear(x, weight, ...rest);
    if (!isBlockPrecision(weight.precision)) return traced;
    const { output, backward } = linear(x, copies.get(weight) ?? copyOf(weight), ...rest);
    output.dispose();
    return { output: traced.output, backward };
  };
}

async function gradientOf(windows: number[][], open: OpenOptions, inF32: boolean): Promise<Float32Array[]> {
  const runtime = new LocalRuntime(inF32 ? { matmul: 'f32' } : {});
  if (inF32) widenBackward((await runtime.device()).ops);
  const model = await runtime.open(open);
  for (const tokens of windows) await model.learner?.accumulate([rowOf(tokens)]);
  const gradient = (model.weights.trainable?.parameters ?? []).map(({ weight }) =>
    weight.read('gradient', 0, weight.rows),
  );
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

export const gradients: Check = async ({ file }) => {
  const { directory: base, training } = await corpusIn(file);
  const windows = training.slice(0, WINDOWS);
  const results: boolean[] = [];
  for (const quantize of [undefined, ...QUANTIZE_FORMATS]) {
    const open: OpenOptions = { base, quantize, train: quantize ? { lora: { rank: 16 } } : 'full' };
    const [ours, exact] = [await gradientOf(windows, open, false), await gradientOf(windows, open, true)];
    results.push(agrees(quantize ? `LoRA over ${quantize}` : 'all weights', ours, exact));
  }
  return results.every(Boolean);
};
