/** Where a new head's weights start. */
import { at, createRandom, deriveSeed, randomNormal } from '@temperkit/core';
import type { DraftVocabulary } from '@temperkit/spec-decode';
import { isVector, type ParameterSpec } from '../models/architecture.ts';
import type { TrainedValues } from '../storage/trained-values.ts';
import { Tape } from '../tape.ts';
import { type RowSource, sourceOf } from '../weights/transfer.ts';
import { FINAL_NORM, FUSION } from './head.ts';
import { joinFeatures, type Lesson } from './lessons.ts';
import type { Target } from './target.ts';

/** [0 0 I]: at first the head reads the deepest features alone. */
function deepestAlone({ columns }: ParameterSpec): RowSource {
  return (first, count) => {
    const values = new Float32Array(count * columns);
    for (let row = 0; row < count; row++) values[row * columns + (2 * columns) / 3 + first + row] = 1;
    return values;
  };
}

/** A head has no scale on its logits and no offset on its gains, so its gains take up the target's. */
function finalGains({ parameters, architecture: { ends, gainOffset = 0, logitScale = 1 } }: Target): RowSource {
  const gains = sourceOf(parameters.weight(ends.norm), 'master');
  return (first, count) => gains(first, count).map((gain) => (gain + gainOffset) * logitScale);
}

/** `trained` has the target's multi-token prediction layer, for a head that is a copy of it. */
export function startOf(
  spec: ParameterSpec,
  target: Target,
  trained: TrainedValues | undefined,
  seed: number,
): RowSource {
  if (spec.name === FUSION) return deepestAlone(spec);
  if (trained) return trained.of(spec, { merge: true }).rows;
  if (spec.name === FINAL_NORM) return finalGains(target);
  if (isVector(spec)) return (_, count) => new Float32Array(count).fill(1);
  const [random, deviation] = [createRandom(deriveSeed(seed, spec.name)), 0.5 / Math.sqrt(spec.columns)];
  return (_, count) => new Float32Array(count * spec.columns).map(() => deviation * randomNormal(random));
}

/** The rows of the target's own head for the draft's ids. */
export function headRows({ ops, parameters, architecture }: Target, { ids }: DraftVocabulary): RowSource {
  const head = parameters.weight(architecture.ends.head);
  return (first, count) =>
    Tape.with(ops, 'keep', (tape) =>
      tape.record(ops.embed(head, Int32Array.from(ids.slice(first, first + count)))).dataSync<'float32'>(),
    );
}

/**
 * For each depth, the power of two that brings its features to about unit size.
 *
 * A residual stream grows a hundredfold with depth, and AdamW's steps have one size whatever the inputs', so unscaled
 * the layer would take most of its training to outweigh the residual. A power of two folds into the fusion matrix
 * exactly. The median is taken because a few tokens have activations thousands of times the rest.
 */
export function featureScalesOf(lessons: readonly Lesson[], hidden: number): number[] {
  const rows = lessons.flatMap(({ features, positions }) =>
    Array.from(positions, (position) => joinFeatures([at(features, position - 1)])),
  );
  return [0, 1, 2].map((depth) => {
    const squares = rows
      .map((row) => row.subarray(depth * hidden, (depth + 1) * hidden).reduce((sum, x) => sum + x * x, 0) / hidden)
      .sort((a, b) => a - b);
    const scale = 2 ** -Math.round(Math.log2(at(squares, squares.length >> 1)) / 2);
    return scale > 0 && Number.isFinite(scale) ? scale : 1;
  });
}
