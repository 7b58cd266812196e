/** The addon's routed experts. A token has `chosen` slots, and slot j of token t is row t × chosen + j. */
import type { BufferHandle as B, MatrixArguments } from './arguments.ts';
import type { AdapterArguments } from './training-methods.ts';

/** How a router's logits become scores. */
export const SCORING = { softmax: 0, sigmoid: 1 } as const;

/**
 * A token takes its best `chosen` experts, from its best `chosenGroups` of `groups` equal runs of them. Their scores,
 * divided by their sum if `normalize` is 1, and times `scale`, are its weights.
 */
export type RuleArguments = [
  experts: number,
  chosen: number,
  groups: number,
  chosenGroups: number,
  scoring: (typeof SCORING)[keyof typeof SCORING],
  normalize: 0 | 1,
  scale: number,
];

/** The expert of each slot. On a GPU it may be a buffer of just that many values, which saves the host a wait. */
export type Choices = Int32Array | B;

/** `sharing` slots in a row read one row of x. */
export type SlotArguments = [experts: number, sharing: number, choices: Choices];

type AdaptedExperts = [...MatrixArguments, ...SlotArguments, ...AdapterArguments];

export interface ExpertMethods {
  /** Fills `choices` and `weights`, the best first and ties to the lower expert. `bias` (optional) moves the choice. */
  route(...args: [...RuleArguments, tokens: number, choices: Choices, weights: B, logits: B, bias: B]): void;
  routeGrad(...args: [...RuleArguments, choices: Choices, dLogits: B, dWeights: B, logits: B]): void;

  /** y = x Wᵀ + addend (optional) for each slot. The matrix holds the experts one below the other. */
  expertLinear(...args: [...MatrixArguments, ...SlotArguments, y: B, x: B, addend: B]): void;
  /** `in16Bits` needs `hasBackward16` and a matrix in bf16. Small experts stay in f32. */
  expertLinearInputGrad(...args: [...MatrixArguments, ...SlotArguments, dx: B, dy: B, in16Bits?: 0 | 1]): void;
  /** Adds into dw, which is not packed. `outputs` counts those of all experts. */
  expertLinearWeightGrad(
    ...args: [outputs: number, inputs: number, ...SlotArguments, dw: B, dy: B, x: B, in16Bits?: 0 | 1]
  ): void;
  /**
   * `expertLinear` with `addAdapter`, on the CPU alone. The adapter's matrices stack the experts' too. An expert's outputs
   * are a multiple of 32, and the rank divides 16 or is a multiple of it.
   */
  adaptedExpertLinear(...args: [...AdaptedExperts, y: B, narrow: B, x: B]): void;
  /** Sets dx, and adds into dDown and dUp. */
  adaptedExpertLinearGrad(
    ...args: [...AdaptedExperts, dx: B, dDown: B, dUp: B, dy: B, narrow: B, x: B, in16Bits?: 0 | 1]
  ): void;

  /** y = the weighted sum of each token's slots of x + addend (optional) */
  combineExperts(tokens: number, chosen: number, width: number, y: B, x: B, weights: B, addend: B): void;
  combineExpertsGrad(tokens: number, chosen: number, width: number, dx: B, dWeights: B, dy: B, x: B, weights: B): void;
}
