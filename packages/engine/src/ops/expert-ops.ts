/**
 * The operations of a mixture of experts.
 *
 * A token has one slot for each expert that it goes to: slot j of token t is row t × chosen + j. Between two products
 * any operation that works a row at a time can serve as the activation.
 */
import type { Activation, Adapter, Traced, Weight } from './operands.ts';

export interface RoutingRule {
  experts: number;
  /** How many of them a token goes to. */
  chosen: number;
  scoring: 'softmax' | 'sigmoid';
  /** Whether a token's weights are divided by their sum. */
  normalize: boolean;
  /** Multiplies the weights, last. */
  scale: number;
  /** A token chooses within its best `chosenGroups` of `groups` equal runs of experts, each worth its two best. */
  groups: number;
  chosenGroups: number;
}

export interface Assignment {
  experts: number;
  /** The expert of each slot. A GPU keeps them in an activation's bits, so that the host need not wait for them. */
  choices: Int32Array | Activation;
}

export const choicesOf = ({ choices }: Assignment): Int32Array =>
  choices instanceof Int32Array ? choices : new Int32Array(choices.dataSync<'float32'>().buffer);

/** The output is each token's weights, [tokens, chosen]. */
export interface Routed extends Traced {
  assignment: Assignment;
}

export interface ExpertOps {
  /**
   * Fills each token's slots, the best expert first. Of equal scores the lower expert wins. `bias` is added to the
   * scores for the choice alone, and gets no gradient.
   */
  route(logits: Activation, rule: RoutingRule, bias?: Weight): Routed;
  /**
   * x Wᵀ + addend for each slot, where `stack` holds the experts' matrices one below the other. `x` has a row for each
   * slot, or for each token. Its inputs are `x`, then `addend` if given.
   */
  linear(x: Activation, stack: Weight, assignment: Assignment, addend?: Activation): Traced;
  /** `linear` with each expert's adapter added in place, where the device can do that for these sizes. */
  adapted?(stack: Weight, adapter: Adapter): ((x: Activation, assignment: Assignment) => Traced) | undefined;
  /** The weighted sum of each token's slots + addend. Its inputs are `slots`, `weights`, then `addend` if given. */
  combine(slots: Activation, weights: Activation, addend?: Activation): Traced;
}
