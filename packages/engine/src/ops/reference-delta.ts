import { at } from '@temperkit/core';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import type { DeltaLayer, DeltaOps, DeltaShape } from './delta-ops.ts';
import type { LayerCache, Traced } from './ops.ts';
import { ReferenceCache } from './reference-cache.ts';
import { convolve } from './reference-convolution.ts';
import { columns, normalize, pickRows, traced } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

type Layer = DeltaLayer<ReferenceWeight>;
type DeltaInputs = readonly [qkvb: Tensor2D, forget: Tensor2D, gate: Tensor2D];

const LENGTH_EPSILON = 1e-6;

/** Every token's inputs, and the state after `settled` of them. Going back means replaying from the start. */
class ReferenceDeltaCache implements LayerCache {
  readonly inputs: ReferenceCache;
  settled: { length: number; state: Float32Array } | undefined;

  constructor(inputs: ReferenceCache) {
    this.inputs = inputs;
  }

  get length(): number {
    return this.inputs.length;
  }

  get footprint(): number {
    return this.length;
  }

  fork(): ReferenceDeltaCache {
    return Object.assign(new ReferenceDeltaCache(this.inputs.fork()), { settled: this.settled });
  }

  reach(length: number): number {
    return this.inputs.reach(length);
  }

  truncate(length: number): void {
    this.inputs.truncate(length);
    if (this.settled && this.settled.length > length) this.settled = undefined;
  }

  save(): Float32Array {
    return this.inputs.save();
  }

  dispose(): void {
    this.truncate(0);
  }
}

/** The convolution's weights, with a block for each head of the queries, the keys and the values. */
function tapsOf({ convolution, convolutionBlocks, size, taps }: Layer): Tensor2D {
  if (!convolutionBlocks) return convolution.inference;
  return pickRows(tf.reshape(convolution.inference, [-1, size * taps]), convolutionBlocks);
}

function logDecays(forget: tf.Tensor, { logRates, heads, floor }: Layer): tf.Tensor {
  const rates = tf.exp(tf.reshape(logRates.inference, [heads, 1]));
  return floor ? tf.mul(tf.sigmoid(tf.mul(forget, rates)), floor) : tf.neg(tf.mul(tf.softplus(forget), rates));
}

/** The outputs before their norm, and the last state, for the rows from `first` on. `start` is the state before. */
function recur(
  [qkvb, forget]: readonly [Tensor2D, Tensor2D],
  layer: Layer,
  parents: Int32Array,
  first = 0,
  start: tf.Tensor = tf.zeros([layer.heads, layer.size, layer.size]),
): { outputs: Tensor2D; state: tf.Tensor } {
  const { heads, size } = layer;
  const width = heads * size;
  const byHead = (x: Tensor2D): tf.Tensor => tf.reshape(x, [x.shape[0], heads, -1]);
  const unit = (x: tf.Tensor): tf.Tensor => tf.mul(x, tf.rsqrt(tf.add(tf.sum(tf.square(x), 2, true), LENGTH_EPSILON)));
  // Each token's vectors as [heads, size, 1] or [heads, 1, size].
  const byToken = (x: tf.Tensor, axis: 2 | 3): tf.Tensor[] => tf.unstack(tf.expandDims(x, axis));
  const fresh = (x: Tensor2D): Tensor2D => tf.slice(x, [first, 0]);

  const sums = convolve(columns(qkvb, 0, 3 * width), tapsOf(layer), parents, first);
  const qkv = tf.mul<Tensor2D>(sums, tf.sigmoid(sums));
  const queries = byToken(tf.div(unit(byHead(columns(qkv, 0, width))), Math.sqrt(size)), 3);
  const keys = byToken(unit(byHead(columns(qkv, width, width))), 3);
  const values = byToken(byHead(columns(qkv, 2 * width, width)), 2);
  const strengths = byToken(byHead(tf.sigmoid(columns(fresh(qkvb), 3 * width, heads))), 3);
  const decays = byToken(tf.exp(logDecays(byHead(fresh(forget)), layer)), 3);

  const states: tf.Tensor[] = [];
  const outputs = keys.map((key, row) => {
    const decayed = tf.mul(states[at(parents, first + row) - first] ?? start, at(decays, row));
    const error = tf.sub(at(values, row), tf.matMul(key, decayed, true));
    states.push(tf.add(decayed, tf.matMul(key, tf.mul(error, at(strengths, row)))));
    return tf.reshape<tf.Rank.R2>(tf.matMul(at(queries, row), at(states, row), true), [1, width]);
  });
  return { outputs: tf.concat(outputs, 0), state: at(states, states.length - 1) };
}

const gated = (outputs: Tensor2D, gate: Tensor2D, { gain, epsilon }: Layer): Tensor2D =>
  tf.mul(normalize(outputs, gain.inference, { epsilon }), tf.sigmoid(gate));

/** The outputs of `rows`, each of which is a row of `qkvb` and then of `forget`. */
function feed(cache: ReferenceDeltaCache, rows: Tensor2D, layer: Layer): Tensor2D {
  const { heads, size } = layer;
  const [before, { settled }] = [cache.length, cache];
  const all = cache.inputs.append(rows);
  const split = all.shape[1] - heads * size;
  const first = settled?.length ?? 0;
  const { outputs, state } = recur(
    [columns(all, 0, split), columns(all, split, heads * size)],
    layer,
    Int32Array.from({ length: cache.length }, (_, row) => row - 1),
    first,
    settled && tf.tensor(settled.state, [heads, size, size]),
  );
  cache.settled = { length: cache.length, state: state.dataSync<'float32'>() };
  return tf.slice(outputs, [before - first, 0]);
}

export class ReferenceDelta implements DeltaOps {
  createCache({ heads, size }: DeltaShape, saved?: Float32Array): LayerCache {
    return new ReferenceDeltaCache(new ReferenceCache(heads * (4 * size + 1), saved?.slice()));
  }

  attention([qkvb, forget, gate]: DeltaInputs, layer: Layer, parents: Int32Array): Traced {
    return traced([qkvb, forget, gate], [layer.convolution, layer.logRates, layer.gain], () =>
      gated(recur([qkvb, forget], layer, parents).outputs, gate, layer),
    );
  }

  cachedAttention(
    [qkvb, forget, gate]: DeltaInputs,
    layer: Layer,
    caches: readonly ReferenceDeltaCache[],
    counts: readonly number[],
  ): Tensor2D {
    return tf.tidy(() => {
      const sequences = tf.split<Tensor2D>(tf.concat([qkvb, forget], 1), [...counts], 0);
      const outputs = sequences.map((rows, index) => feed(at(caches, index), rows, layer));
      return gated(tf.concat(outputs, 0), gate, layer);
    });
  }
}
