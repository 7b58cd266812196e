import type { StepOptions, StepResult } from '@temperkit/core';
import { z } from 'zod';
import type { Weight } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';

const beta = z.number().min(0).lt(1);
const stepSchema = z.strictObject({
  learningRate: z.number().min(0).max(1e6).default(1e-5),
  betas: z.tuple([beta, beta]).default([0.9, 0.95]),
  // The least normal f32 is about 1e-38, and an epsilon of zero would divide 0 by 0.
  epsilon: z.number().min(1e-30).default(1e-8),
  weightDecay: z.number().min(0).max(1e6).default(0),
  maxGradNorm: z.union([z.number().positive(), z.literal(Number.POSITIVE_INFINITY)]).default(1),
});

/** AdamW with clipping by the global norm. The weights hold the state; this holds the counts. */
export class Optimizer {
  /** The trained tokens whose gradients are in the weights' buffers. */
  tokens = 0;
  steps: number;
  readonly #weights: readonly Weight[];

  constructor(weights: readonly Weight[], steps: number) {
    this.#weights = weights;
    this.steps = steps;
  }

  discard(): void {
    for (const weight of this.#weights) weight.clearGradient();
    this.tokens = 0;
  }

  step(options: StepOptions): Omit<StepResult, 'version'> {
    const { maxGradNorm, weightDecay, ...adam } = parseAs(stepSchema, options, 'step');
    const { tokens } = this;
    if (tokens === 0) return { tokens, gradNorm: 0, skipped: 'empty' };
    // One NaN or infinity anywhere makes the norm non-finite, and the norm is known before any weight is touched.
    const gradNorm = Math.sqrt(this.#weights.reduce((sum, weight) => sum + weight.gradientSquares(), 0)) / tokens;
    if (!Number.isFinite(gradNorm)) {
      this.discard();
      return { tokens, gradNorm, skipped: 'non-finite' };
    }
    // Negative, because the buffers hold the gradient of an objective to maximise.
    const gradientScale = -Math.min(1, maxGradNorm / gradNorm) / tokens;
    const step = ++this.steps;
    let changed = 0;
    let served = 0;
    for (const weight of this.#weights) {
      const isMatrix = weight.kind === 'matrix';
      changed += weight.update({ ...adam, weightDecay: isMatrix ? weightDecay : 0, gradientScale, step });
      if (isMatrix) served += weight.rows * weight.columns;
    }
    this.tokens = 0;
    return { tokens, gradNorm, changedShare: changed / served };
  }
}
