/**
 * What the frozen target says about a sequence: its features at every token, and its distribution where one is trained.
 *
 * A target's pass costs as much as all the steps of the head together, so it is run once and kept for later epochs. A
 * distribution is kept as the final hidden state and one log-probability, from which any part of it follows cheaply.
 */
import { at } from '@temperkit/core';
import { toBf16, widen } from '../dtypes.ts';
import { type MicroBatch, microBatches, type Scored } from '../learning/micro-batches.ts';
import type { Activation } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import { type Target, withFeatures } from './target.ts';

export interface Lesson extends Scored {
  /** In bf16, for each token before the last that is trained. */
  features: Uint16Array[];
  /** For each of `positions`: the final hidden state that predicts it, and the log-probability there of the `pivot` id. */
  hidden: Float32Array[];
  pivots: Float32Array;
}

export interface LessonOptions {
  featureLayers: readonly number[];
  pivot: number;
  /** Lessons beyond this are computed again whenever they are needed. */
  keptBytes: number;
}

const keyOf = ({ tokens, positions }: Scored): string => `${Array.from(tokens)} ${Array.from(positions)}`;

/** Rows of features, end to end in f32. */
export function joinFeatures(rows: readonly Uint16Array[]): Float32Array {
  const width = at(rows, 0).length;
  const joined = new Uint16Array(rows.length * width);
  for (const [index, row] of rows.entries()) joined.set(row, index * width);
  return widen(joined.buffer, 'BF16');
}

export class Lessons {
  readonly #target: Target;
  readonly #options: LessonOptions;
  readonly #kept = new Map<string, Lesson>();
  #bytes = 0;

  constructor(target: Target, options: LessonOptions) {
    this.#target = target;
    this.#options = options;
  }

  /** Each sequence must have a position. */
  of(sequences: readonly Scored[]): Lesson[] {
    const keys = sequences.map(keyOf);
    const missing = [...new Map(keys.map((key, i) => [key, at(sequences, i)]))].filter(([key]) => !this.#kept.has(key));
    const fresh = new Map<string, Lesson>();
    const unseen = missing.map(([, sequence]) => sequence);
    const { trainingTokens } = this.#target.ops.batches;
    for (const batch of microBatches(unseen, { usual: trainingTokens, most: trainingTokens })) {
      const { lessons, bytes } = this.#compute(batch, unseen);
      const keep = this.#bytes + bytes <= this.#options.keptBytes;
      if (keep) this.#bytes += bytes;
      for (const lesson of lessons) (keep ? this.#kept : fresh).set(keyOf(lesson), lesson);
    }
    return keys.flatMap((key) => this.#kept.get(key) ?? fresh.get(key) ?? []);
  }

  #compute(batch: MicroBatch, sequences: readonly Scored[]): { lessons: Lesson[]; bytes: number } {
    const { ops, network, architecture } = this.#target;
    const { featureLayers } = this.#options;
    const { result, features: wide } = withFeatures(featureLayers, (onLayer) =>
      Tape.with(ops, 'forget', (tape) => {
        const hidden = network.forward(tape, batch, onLayer);
        return { hidden: hidden.dataSync<'float32'>(), pivots: this.#pivots(hidden) };
      }),
    );
    const features = toBf16(wide);
    const [width, featureWidth] = [architecture.residualFloats, featureLayers.length * architecture.residualFloats];
    const parents = 'parents' in batch.context ? batch.context.parents : [];
    let end = 0;
    const lessons = batch.members.map((member): Lesson => {
      const { tokens, positions, temperature } = at(sequences, member);
      const start = end;
      end += positions.length;
      const path: Uint16Array[] = [];
      for (let row = at(batch.outputs, end - 1); row >= 0; row = at(parents, row)) {
        path.push(features.subarray(row * featureWidth, (row + 1) * featureWidth));
      }
      return {
        tokens: Int32Array.from(tokens),
        positions: Int32Array.from(positions),
        temperature,
        features: path.reverse(),
        hidden: Array.from(positions, (_, i) => result.hidden.subarray((start + i) * width, (start + i + 1) * width)),
        pivots: result.pivots.subarray(start, end),
      };
    });
    return { lessons, bytes: features.byteLength + result.hidden.byteLength };
  }

  /** The only pass over the target's whole vocabulary. */
  #pivots(hidden: Activation): Float32Array {
    const { ops, network, architecture } = this.#target;
    const pivots = new Float32Array(hidden.shape[0]);
    const each = Math.ceil(ops.batches.logitFloats / architecture.vocabularySize);
    for (let start = 0; start < pivots.length; start += each) {
      const rows = Int32Array.from({ length: Math.min(each, pivots.length - start) }, (_, i) => start + i);
      Tape.with(ops, 'keep', (tape) => {
        const logits = network.logits(tape, tape.record(ops.gatherRows(hidden, rows), hidden));
        const ids = rows.map(() => this.#options.pivot);
        pivots.set(ops.logprobs(logits, ids, new Float32Array(rows.length).fill(1)).values, start);
      });
    }
    return pivots;
  }
}
