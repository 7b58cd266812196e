/** One pass of unrolled training, forwards and backwards: the head runs as it will when it drafts, on true tokens. */
import { at, type DraftLossName } from '@temperkit/core';
import { type DraftLoss, draftVocabulary, hybridLoss, klLoss, lkLoss } from '@temperkit/spec-decode';
import type { Attend, Projection } from '../models/architecture.ts';
import type { Activation, Ops } from '../ops/ops.ts';
import { Tape } from '../tape.ts';
import type { Chain, ChainBatch } from './chains.ts';
import type { DraftHead } from './head.ts';
import { joinFeatures, type Lesson } from './lessons.ts';

export interface Unroller {
  ops: Ops;
  head: DraftHead;
  /** From the target's final hidden state to its logits for the draft's ids, the first of which is the lessons' pivot. */
  targetLogits: Projection;
  featureScales: readonly number[];
  loss: DraftLossName;
  stepWeights: readonly number[];
}

/** How much the prediction of a lesson's `index`-th trained token counts. */
export type WeightOf = (lesson: number, index: number) => number;

/** The target's probabilities of the draft's ids, and last that of all other ids together. */
type Distributions = (lesson: number, index: number) => Float32Array;

function distributionsOf(
  { ops, targetLogits }: Unroller,
  lessons: readonly Lesson[],
  batch: ChainBatch,
): Distributions {
  const rowOf = lessons.map((): number[] => []);
  const wanted: { hidden: Float32Array; pivot: number }[] = [];
  for (const { lesson, first, steps } of batch.chains) {
    const { hidden, pivots } = at(lessons, lesson);
    for (let index = first; index < first + steps; index++) {
      at(rowOf, lesson)[index] ??= wanted.push({ hidden: at(hidden, index), pivot: at(pivots, index) }) - 1;
    }
  }
  const width = at(wanted, 0).hidden.length;
  const hidden = new Float32Array(wanted.length * width);
  for (const [row, entry] of wanted.entries()) hidden.set(entry.hidden, row * width);
  const logits = Tape.with(ops, 'keep', (tape) =>
    targetLogits(tape, tape.constant(ops.upload(hidden, wanted.length, width))).dataSync<'float32'>(),
  );
  const size = logits.length / wanted.length;
  const rows = wanted.map(({ pivot }, row) => {
    const shift = pivot - at(logits, row * size);
    const probabilities = new Float32Array(size + 1);
    let inside = 0;
    for (let i = 0; i < size; i++) {
      const probability = Math.exp((logits[row * size + i] ?? 0) + shift);
      probabilities[i] = probability;
      inside += probability;
    }
    probabilities[size] = Math.max(0, 1 - inside);
    return probabilities;
  });
  return (lesson, index) => at(rows, at(at(rowOf, lesson), index));
}

function lossesOf(name: DraftLossName, logits: Activation, targets: readonly Float32Array[]): DraftLoss[] {
  const [values, size] = [logits.dataSync<'float32'>(), logits.shape[1]];
  const vocabulary = draftVocabulary(new Array(size).keys(), size + 1);
  const rows = targets.map((target, row) => ({
    target,
    vocabulary,
    logits: values.subarray(row * size, (row + 1) * size),
  }));
  if (name === 'kl') return rows.map((row) => klLoss(row));
  const losses = rows.map((row) => lkLoss(row));
  if (name === 'lk') return losses;
  const meanAcceptance = losses.reduce((sum, { acceptance }) => sum + acceptance, 0) / rows.length;
  return rows.map((row) => hybridLoss({ ...row, meanAcceptance }));
}

function scaledFeatures(rows: readonly Uint16Array[], scales: readonly number[]): Float32Array {
  const values = joinFeatures(rows);
  const width = at(rows, 0).length / scales.length;
  for (let start = 0, depth = 0; start < values.length; start += width, depth++) {
    const scale = at(scales, depth % scales.length);
    for (let i = start; i < start + width; i++) values[i] = (values[i] ?? 0) * scale;
  }
  return values;
}

/** Adds the gradient of minus the weighted loss to the head's weights. Gives each chain's acceptance at its first step. */
export function unroll(
  unroller: Unroller,
  lessons: readonly Lesson[],
  batch: ChainBatch,
  weightOf: WeightOf,
): number[] {
  const { ops, head, stepWeights } = unroller;
  const { parents, chains } = batch;
  const distributions = distributionsOf(unroller, lessons, batch);
  const unrolling = { heads: head.heads, parents, anchors: Int32Array.from(chains, ({ anchor }) => anchor) };
  const history: Activation[] = [];
  const attend: Attend = (tape, qkv) =>
    history.push(qkv) === 1
      ? tape.record(ops.attention(qkv, head.heads, parents), qkv)
      : tape.record(ops.draft.unrolledAttention([...history], unrolling), ...history);
  let acceptances: number[] = [];

  /** The gradient at a step's output of that step's own loss. Its logits exist only here. */
  const gradientAt = (output: Activation, step: number, live: readonly Chain[]): Activation =>
    Tape.with(ops, 'keep', (tape) => {
      const logits = head.logits(tape, output);
      const targets = live.map(({ lesson, first }) => distributions(lesson, first + step));
      const losses = lossesOf(unroller.loss, logits, targets);
      if (step === 0) acceptances = losses.map(({ acceptance }) => acceptance);
      const size = logits.shape[1];
      const dLogits = new Float32Array(logits.size);
      for (const [row, { lesson, first }] of live.entries()) {
        const weight = -at(stepWeights, step) * weightOf(lesson, first + step);
        const { gradient } = at(losses, row);
        for (let i = 0; i < size; i++) dLogits[row * size + i] = weight * (gradient[i] ?? 0);
      }
      return at(tape.backward(logits, tape.constant(ops.upload(dLogits, live.length, size)), [output]), 0);
    });

  Tape.with(ops, 'keep', (tape) => {
    const raw = scaledFeatures(batch.features, unroller.featureScales);
    const features = head.fuse(tape, tape.constant(ops.upload(raw, parents.length, raw.length / parents.length)));
    let output = head.step(tape, { ...batch, features, attend, outputs: unrolling.anchors });
    for (let step = 1, live = chains; ; step++) {
      const gradient = gradientAt(output, step - 1, live);
      live = live.filter(({ steps }) => steps > step);
      if (live.length === 0) return void tape.backward(output, tape.constant(gradient));
      tape.addGradient(output, gradient);
      // The position of the token that the step before predicted, which this one reads.
      const read = live.map(({ lesson, first }) => at(at(lessons, lesson).positions, first + step - 1));
      output = head.step(tape, {
        features: tape.record(ops.gatherRows(output, Int32Array.from(live.keys())), output),
        tokens: Int32Array.from(live, ({ lesson }, row) => at(at(lessons, lesson).tokens, at(read, row))),
        positions: Int32Array.from(read, (position) => position - 1),
        attend,
      });
    }
  });
  return acceptances;
}
