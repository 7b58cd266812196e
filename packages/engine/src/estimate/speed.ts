/** How fast a model will be here, without loading it. The rates come from timing matrices of the model's own width. */
import { createHash } from 'node:crypto';
import { type CostEstimate, type EstimateOptions, type MemoryEstimate, sum } from '@temperkit/core';
import { loraOf } from '../load.ts';
import { activeSizeOf, type ParameterSpec, rowsOf, sizeOf } from '../models/architecture.ts';
import type { Ops, Weight, WeightShape } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import { fill } from '../weights/transfer.ts';
import { type Layout, trainedSize } from './memory.ts';

const PROBE_TOKENS = 256;
/** Past any processor's caches, as a real model's weights are. */
const MOST_PROBE_WEIGHTS = { inference: 2 ** 25, trained: 2 ** 22 };
/** The shares of a bare product's speed that whole passes reach, attention and all. */
const EFFICIENCY = { train: 0.9, score: 0.9, sample: 0.75 };
/** A whole tile against its products alone: attention, decoding and resizing. */
const TILE_OVERHEAD = 2;

function secondsOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

/** Other work on the machine only adds time. */
const leastSeconds = (work: () => unknown): number => Math.min(...Array.from({ length: 6 }, () => secondsOf(work)));

/** Calls `measure` with a matrix of about `size` weights and its time to load. Its results are per weight. */
function probe<Name extends string>(
  ops: Ops,
  { size, columns, ...kind }: { size: number } & Omit<WeightShape, 'kind' | 'rows'>,
  measure: (weight: Weight, loadSeconds: number) => Record<Name, number>,
): Record<Name, number> {
  const rows = 32 * Math.ceil(size / columns / 32);
  const weight = ops.createWeight({ kind: 'matrix', rows, columns, ...kind });
  try {
    const loading = secondsOf(() => fill(weight, 'master', (_, count) => new Float32Array(count * columns).fill(1)));
    const results = measure(weight, loading);
    for (const name in results) results[name] /= rows * columns;
    return results;
  } finally {
    weight.dispose();
  }
}

function productSeconds(ops: Ops, weight: Weight, tokens: number): number {
  return Tape.with(ops, 'keep', (tape) => {
    const x = tape.constant(ops.upload(new Float32Array(tokens * weight.columns).fill(1), tokens, weight.columns));
    return leastSeconds(() => {
      const y = tape.record(ops.linear(x, weight), x);
      // Reading waits for the device. All the rows would take longer to copy than to compute.
      tape.record(ops.gatherRows(y, Int32Array.of(0)), y).dataSync();
    });
  });
}

function stepSeconds(weight: Weight): number {
  const step = { learningRate: 0, betas: [0.9, 0.95] as [number, number], epsilon: 1, weightDecay: 0 };
  return leastSeconds(() => weight.gradientSquares() + weight.update({ ...step, gradientScale: 1, step: 1 }));
}

export function estimateSpeed(
  ops: Ops,
  layout: Layout,
  train: EstimateOptions['train'],
): Omit<CostEstimate, keyof MemoryEstimate> {
  const { parameters, vision } = layout.architecture;
  const total = (size: (spec: ParameterSpec) => number) => parameters.reduce((sum, spec) => sum + size(spec), 0);
  // Looking a token up costs next to nothing, so of the tables only the head counts.
  const head = Math.max(...parameters.filter(({ role }) => role === 'table').map(sizeOf));
  const active = head + total((spec) => (spec.role === 'table' ? 0 : activeSizeOf(spec)));
  const [size, trained] = [total(sizeOf), trainedSize(layout, train)];
  const widest = parameters
    .filter(({ role }) => role === 'projection')
    .reduce((a, b) => (activeSizeOf(b) > activeSizeOf(a) ? b : a));
  const { columns, experts = 1 } = widest;
  const precision = layout.precisionOf(widest);
  const roundable = train !== 'full' && (precision === 'f32' || precision === 'bf16') && !widest.experts;
  const like = { columns, precision, trainable: false, roundable };

  const { product } = probe(ops, { ...like, size: (rowsOf(widest) / experts) * columns }, (weight) => ({
    product: productSeconds(ops, weight, PROBE_TOKENS) / PROBE_TOKENS,
  }));
  const { pass, load } = probe(
    ops,
    { ...like, size: Math.min(active, MOST_PROBE_WEIGHTS.inference) },
    (weight, load) => ({
      pass: productSeconds(ops, weight, 1),
      load,
    }),
  );
  const learning: Parameters<typeof probe>[1] = {
    columns,
    precision: loraOf(train) || !train ? 'f32' : precision,
    trainable: true,
    size: Math.min(trained || 1, MOST_PROBE_WEIGHTS.trained),
  };
  const { step, save } = probe(ops, learning, (weight) => ({
    step: stepSeconds(weight),
    save: leastSeconds(() => createHash('sha256').update(weight.read('master', 0, weight.rows))),
  }));

  const forwardRate = 1 / (product * active);
  return {
    checkpointBytes: 12 * trained,
    trainRate: (EFFICIENCY.train * forwardRate) / (loraOf(train) ? 2 : 3),
    scoreRate: EFFICIENCY.score * forwardRate,
    sampleRate: EFFICIENCY.sample * forwardRate,
    headShare: head / active,
    ...(vision && {
      tileSeconds:
        TILE_OVERHEAD * product * (vision.tileSize / vision.patchSize) ** 2 * sum(vision.parameters.map(sizeOf)),
    }),
    seconds: { pass: pass * active, step: step * trained, open: load * size, save: save * trained },
  };
}
