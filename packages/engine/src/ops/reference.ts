import { at } from '@temperkit/core';
import { fakeQuantize, type ScaleRule } from '@temperkit/qat-mxfp4';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import { CPU_BATCHES } from './batch-sizes.ts';
import { chooseToken } from './choose-token.ts';
import type { Attention, Choice, ColumnPiece, Heads, Logprobs, Norm, Ops, Traced, WeightShape } from './ops.ts';
import { ReferenceCache } from './reference-cache.ts';
import { ReferenceConvolution } from './reference-convolution.ts';
import { ReferenceDelta } from './reference-delta.ts';
import { ReferenceDraftOps } from './reference-draft.ts';
import { ReferenceEncoder } from './reference-encoder.ts';
import { ReferenceExperts } from './reference-experts.ts';
import { attend, columns, normalize, pickRows, splitQueries, traced } from './reference-formulas.ts';
import { ReferenceGates } from './reference-gates.ts';
import { ReferenceWeight } from './reference-weight.ts';

const HIDDEN = -1e30;

function attendToAncestors(qkv: Tensor2D, heads: Attention, parents: ArrayLike<number>): Tensor2D {
  const tokens = parents.length;
  const mask = new Float32Array(tokens * tokens).fill(HIDDEN);
  for (let query = 0; query < tokens; query++) {
    let left = heads.window ?? tokens;
    for (let key = query; key >= 0 && left-- > 0; key = at(parents, key)) mask[query * tokens + key] = 0;
  }
  return attend(...splitQueries(qkv, heads), heads, tf.tensor2d(mask, [tokens, tokens]));
}

function logSoftmax(logits: Tensor2D, temperatures: Float32Array): Tensor2D {
  const sharpened = tf.div(logits, tf.tensor2d(temperatures, [temperatures.length, 1]));
  // The shift is a constant, so that no gradient goes through the maximum.
  const shifted = tf.sub(sharpened, tf.tensor2d(tf.max(sharpened, 1).dataSync(), [temperatures.length, 1]));
  return tf.sub(shifted, tf.log(tf.sum(tf.exp(shifted), 1, true)));
}

/** The operations in stock tfjs, on its active backend. They are the oracle for the kernels, and run without them. */
export class ReferenceOps implements Ops {
  readonly batches = CPU_BATCHES;
  readonly convolution = new ReferenceConvolution();
  readonly delta = new ReferenceDelta();
  readonly encoder = new ReferenceEncoder();
  readonly gates = new ReferenceGates();
  readonly experts = new ReferenceExperts();
  readonly draft = new ReferenceDraftOps(attendToAncestors);

  createWeight(shape: WeightShape): ReferenceWeight {
    return new ReferenceWeight(shape);
  }

  createCache({ keys, size }: Heads, saved?: Float32Array): ReferenceCache {
    return new ReferenceCache(2 * keys * size, saved?.slice());
  }

  upload(values: Float32Array, rows: number, width: number): Tensor2D {
    return tf.tensor2d(values, [rows, width]);
  }

  add(a: Tensor2D, b: Tensor2D): Tensor2D {
    return tf.add(a, b);
  }

  embed(table: ReferenceWeight, ids: Int32Array): Traced {
    return traced([], [table], () => pickRows(table.inference, ids));
  }

  gatherRows(x: Tensor2D, rows: Int32Array): Traced {
    return traced([x], [], () => pickRows(x, rows));
  }

  joinRows(a: Tensor2D, b: Tensor2D): Traced {
    return traced([a, b], [], () => tf.concat([a, b], 0));
  }

  joinColumns(sources: readonly Tensor2D[], pieces: readonly ColumnPiece[]): Traced {
    const cut = ({ source, from, count }: ColumnPiece): Tensor2D =>
      source < 0 ? tf.zeros([at(sources, 0).shape[0], count]) : columns(at(sources, source), from, count);
    return traced([...sources], [], () => tf.concat(pieces.map(cut), 1));
  }

  repeatColumns(x: Tensor2D, times: number): Traced {
    return traced([x], [], () => tf.reshape(tf.mul(tf.reshape(x, [-1, 1]), tf.ones([1, times])), [x.shape[0], -1]));
  }

  scale(x: Tensor2D, factor: number, addend?: Tensor2D): Traced {
    if (addend) return traced([x, addend], [], () => tf.add(tf.mul(x, factor), addend));
    return traced([x], [], () => tf.mul(x, factor));
  }

  roundToMxfp8(x: Tensor2D, scaleRule: ScaleRule): Traced {
    const rounded = fakeQuantize(x.dataSync(), { format: 'mxfp8', scaleRule, nonFinite: 'nan', shape: x.shape });
    return { output: tf.tensor2d(rounded, x.shape), backward: (dy) => [dy] };
  }

  linear(x: Tensor2D, weight: ReferenceWeight, bias?: ReferenceWeight, addend?: Tensor2D): Traced {
    return traced(addend ? [x, addend] : [x], bias ? [weight, bias] : [weight], () => {
      const product = tf.matMul(weight.rounding(x), weight.inference, false, true);
      const biased = bias ? tf.add(product, bias.inference) : product;
      return addend ? tf.add(biased, addend) : biased;
    });
  }

  addOuterProducts(sums: ReferenceWeight, x: Tensor2D): void {
    sums.addGradient(tf.matMul(x, x, true));
  }

  rmsNorm(x: Tensor2D, gain: ReferenceWeight, norm: Norm): Traced {
    return traced([x], [gain], () => normalize(x, gain.inference, norm));
  }

  headNorm(qkv: Tensor2D, heads: Heads, queryGain: ReferenceWeight, keyGain: ReferenceWeight, norm: Norm): Traced {
    const [queries, keys] = [heads.queries * heads.size, heads.keys * heads.size];
    return traced([qkv], [queryGain, keyGain], () => {
      const normedQueries = normalize(columns(qkv, 0, queries), queryGain.inference, norm);
      const normedKeys = normalize(columns(qkv, queries, keys), keyGain.inference, norm);
      return tf.concat([normedQueries, normedKeys, columns(qkv, queries + keys, keys)], 1);
    });
  }

  swiglu(gateUp: Tensor2D): Traced {
    const width = gateUp.shape[1] / 2;
    return traced([gateUp], [], () => {
      const gate = columns(gateUp, 0, width);
      return tf.mul(tf.mul(gate, tf.sigmoid(gate)), columns(gateUp, width, width));
    });
  }

  rotate(qkv: Tensor2D, { queries, keys, size }: Heads, angles: Tensor2D): Traced {
    const half = angles.shape[1] / 2;
    return traced([qkv], [], () => {
      const [cos, sin] = [columns(angles, 0, half), columns(angles, half, half)];
      const rotated = Array.from({ length: queries + keys }, (_, head) => {
        const [a, b] = [columns(qkv, head * size, half), columns(qkv, head * size + half, half)];
        const rest = size > 2 * half ? [columns(qkv, head * size + 2 * half, size - 2 * half)] : [];
        return [tf.sub(tf.mul(a, cos), tf.mul(b, sin)), tf.add(tf.mul(b, cos), tf.mul(a, sin)), ...rest];
      });
      return tf.concat([...rotated.flat(), columns(qkv, (queries + keys) * size, keys * size)], 1);
    });
  }

  attention(qkv: Tensor2D, heads: Attention, parents: Int32Array): Traced {
    return traced([qkv], [], () => attendToAncestors(qkv, heads, parents));
  }

  cachedAttention(
    qkv: Tensor2D,
    heads: Attention,
    caches: readonly ReferenceCache[],
    counts: readonly number[],
  ): Tensor2D {
    return tf.tidy(() => {
      const outputs = tf.split<Tensor2D>(qkv, [...counts], 0).map((rows, index) => {
        const [queries, fresh] = splitQueries(rows, heads);
        const all = at(caches, index).append(fresh);
        const [count, length] = [rows.shape[0], all.shape[0]];
        const mask = new Float32Array(count * length).fill(HIDDEN);
        for (let query = 0; query < count; query++) {
          const visible = length - count + query + 1;
          mask.subarray(query * length).fill(0, Math.max(0, visible - (heads.window ?? length)), visible);
        }
        return attend(queries, all, heads, tf.tensor2d(mask, [count, length]));
      });
      return tf.concat(outputs, 0);
    });
  }

  logprobs(logits: Tensor2D, targets: Int32Array, temperatures: Float32Array): Logprobs {
    const { output, backward } = traced([logits], [], () => logSoftmax(logits, temperatures));
    const all = output.dataSync();
    output.dispose();
    const indexOf = (row: number): number => row * logits.shape[1] + at(targets, row);
    return {
      values: Float32Array.from(targets, (_, row) => at(all, indexOf(row))),
      backward: (weights) => {
        const dy = new Float32Array(logits.size);
        for (const [row, weight] of weights.entries()) dy[indexOf(row)] = weight;
        return tf.tidy(() => at(backward(tf.tensor2d(dy, logits.shape)), 0) as Tensor2D);
      },
    };
  }

  sample(logits: Tensor2D, choices: readonly Choice[]): { ids: Int32Array; logprobs: Float32Array } {
    const all = logits.dataSync<'float32'>();
    const width = logits.shape[1];
    const ids = Int32Array.from(choices, (choice, row) =>
      chooseToken(all.subarray(row * width, (row + 1) * width), choice),
    );
    const scoredAt = Float32Array.from(choices, ({ temperature }) => temperature || 1);
    return { ids, logprobs: this.logprobs(logits, ids, scoredAt).values };
  }

  step<T>(work: () => T): T {
    return work();
  }

  trim(): void {}

  close(): void {}
}
