import { at } from '@temperkit/core';
import type { Tensor2D } from '@tensorflow/tfjs-core';
import * as tf from '@tensorflow/tfjs-core';
import { type Assignment, choicesOf, type ExpertOps, type Routed, type RoutingRule } from './expert-ops.ts';
import type { Traced } from './ops.ts';
import { pickRows, traced } from './reference-formulas.ts';
import type { ReferenceWeight } from './reference-weight.ts';

const upTo = (count: number, first = 0): number[] => Array.from({ length: count }, (_, index) => first + index);

/** The sort is stable, so ties go to the earlier. */
const best = (candidates: number[], count: number, worth: (candidate: number) => number): number[] =>
  candidates.toSorted((a, b) => worth(b) - worth(a)).slice(0, count);

function choose(biased: Float32Array, { experts, chosen, groups, chosenGroups }: RoutingRule): number[] {
  const size = experts / groups;
  const score = (expert: number): number => at(biased, expert);
  const worth = (group: number): number =>
    best(upTo(size, group * size), 2, score).reduce((sum, expert) => Math.fround(sum + score(expert)), 0);
  const open = best(upTo(groups), chosenGroups, worth);
  const candidates = upTo(experts).filter((expert) => open.includes(Math.floor(expert / size)));
  return best(candidates, chosen, score);
}

/** The choice is made on plain arrays. What it selects is written as products with one-hot rows. */
export class ReferenceExperts implements ExpertOps {
  route(logits: Tensor2D, rule: RoutingRule, bias?: ReferenceWeight): Routed {
    const { experts, chosen } = rule;
    const tokens = logits.shape[0];
    const scores = (): Tensor2D => (rule.scoring === 'softmax' ? tf.softmax(logits) : tf.sigmoid(logits));
    const biased = tf.tidy(() => tf.add(scores(), bias?.inference ?? 0).dataSync<'float32'>());
    const choices = Int32Array.from(
      upTo(tokens).flatMap((token) => choose(biased.subarray(token * experts, (token + 1) * experts), rule)),
    );
    const picks = new Float32Array(choices.length * experts);
    for (const [slot, expert] of choices.entries()) picks[slot * experts + expert] = 1;
    const weights = traced([logits], [], () => {
      const each = tf.mul(tf.tensor3d(picks, [tokens, chosen, experts]), tf.reshape(scores(), [tokens, 1, experts]));
      const picked = tf.sum(each, 2);
      return tf.mul(rule.normalize ? tf.div(picked, tf.add(tf.sum(picked, 1, true), 1e-20)) : picked, rule.scale);
    });
    return { ...weights, assignment: { experts, choices } };
  }

  linear(x: Tensor2D, stack: ReferenceWeight, assignment: Assignment, addend?: Tensor2D): Traced {
    const [{ experts }, choices] = [assignment, choicesOf(assignment)];
    const sharing = choices.length / x.shape[0];
    const groups = upTo(experts).map((): number[] => []);
    for (const [slot, expert] of choices.entries()) at(groups, expert).push(slot);
    const places = new Int32Array(choices.length);
    for (const [place, slot] of groups.flat().entries()) places[slot] = place;
    return traced(addend ? [x, addend] : [x], [stack], () => {
      const outputs = stack.rows / experts;
      const products = groups.flatMap((slots, expert) => {
        if (slots.length === 0) return [];
        const rows = Int32Array.from(slots, (slot) => slot / sharing);
        const matrix = tf.slice(stack.inference, [expert * outputs, 0], [outputs, -1]);
        return tf.matMul<Tensor2D>(stack.rounding(pickRows(x, rows)), matrix, false, true);
      });
      const y = pickRows(tf.concat(products, 0), places);
      return addend ? tf.add(y, addend) : y;
    });
  }

  combine(slots: Tensor2D, weights: Tensor2D, addend?: Tensor2D): Traced {
    return traced(addend ? [slots, weights, addend] : [slots, weights], [], () => {
      const weighted = tf.mul(tf.reshape(slots, [...weights.shape, -1]), tf.reshape(weights, [...weights.shape, 1]));
      return addend ? tf.add(tf.sum(weighted, 1), addend) : tf.sum(weighted, 1);
    });
  }
}
