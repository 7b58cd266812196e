/** One pass of unrolled training, forwards and backwards: the head runs as it will when it drafts, on true tokens. */
import { at, type DraftLossName } from '@temperkit/core';
import type { Attend, Projection } from '../models/architecture.ts';
import type { DraftTargets } from '../ops/draft-ops.ts';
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

/** For the chains that are still live at a step. */
type TargetsAt = (step: number, live: readonly Chain[]) => DraftTargets;

/** Chains overlap, so the target's logits are computed once for each token. They live as long as the tape. */
function targetsOn(
  tape: Tape,
  { ops, targetLogits }: Unroller,
  lessons: readonly Lesson[],
  batch: ChainBatch,
): TargetsAt {
  const rowOf = lessons.map((): number[] => []);
  const wanted: Float32Array[] = [];
  for (const { lesson, first, steps } of batch.chains) {
    for (let index = first; index < first + steps; index++) {
      at(rowOf, lesson)[index] ??= wanted.push(at(at(lessons, lesson).hidden, index)) - 1;
    }
  }
  const width = at(wanted, 0).length;
  const hidden = new Float32Array(wanted.length * width);
  for (const [row, values] of wanted.entries()) hidden.set(values, row * width);
  const logits = targetLogits(tape, tape.constant(ops.upload(hidden, wanted.length, width)));
  return (step, live) => ({
    logits,
    rows: Int32Array.from(live, ({ lesson, first }) => at(at(rowOf, lesson), first + step)),
    pivots: Float32Array.from(live, ({ lesson, first }) => at(at(lessons, lesson).pivots, first + step)),
  });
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

/** Adds the gradient of minus the weighted loss to the head's weights. Returns each chain's first-step acceptance. */
export function unroll(
  unroller: Unroller,
  lessons: readonly Lesson[],
  batch: ChainBatch,
  weightOf: WeightOf,
): number[] {
  const { ops, head, stepWeights } = unroller;
  const { parents, chains } = batch;
  const unrolling = { heads: head.heads, parents, anchors: Int32Array.from(chains, ({ anchor }) => anchor) };
  const history: Activation[] = [];
  const attend: Attend = (tape, qkv) =>
    history.push(qkv) === 1
      ? tape.record(ops.attention(qkv, head.heads, parents), qkv)
      : tape.record(ops.draft.unrolledAttention([...history], unrolling), ...history);
  let acceptances: number[] = [];

  /** The gradient at a step's output of that step's own loss. Its logits exist only here. */
  const gradientAt = (output: Activation, step: number, live: readonly Chain[], targets: DraftTargets): Activation =>
    Tape.with(ops, 'keep', (tape) => {
      const logits = head.logits(tape, output);
      const weights = Float32Array.from(
        live,
        ({ lesson, first }) => -at(stepWeights, step) * weightOf(lesson, first + step),
      );
      const losses = ops.draft.loss(unroller.loss, logits, targets, weights);
      if (step === 0) acceptances = [...losses.acceptances];
      return at(tape.backward(logits, tape.constant(losses.dLogits), [output]), 0);
    });

  Tape.with(ops, 'keep', (tape) => {
    const targetsAt = targetsOn(tape, unroller, lessons, batch);
    const raw = scaledFeatures(batch.features, unroller.featureScales);
    const features = head.fuse(tape, tape.constant(ops.upload(raw, parents.length, raw.length / parents.length)));
    let output = head.step(tape, { ...batch, features, attend, outputs: unrolling.anchors });
    for (let step = 1, live = chains; ; step++) {
      const gradient = gradientAt(output, step - 1, live, targetsAt(step - 1, live));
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
