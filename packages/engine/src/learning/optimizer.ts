import { InputError, OPTIMIZERS, type OptimizerName, type StepOptions, type StepResult } from '@temperkit/core';
import { z } from 'zod';
import type { ParameterSpec } from '../models/architecture.ts';
import type { Slot } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import type { LoadedParameter } from '../weights/weight-set.ts';
import type { Balancer } from './balancer.ts';
import { muonBlocks, takesMuon } from './muon.ts';

const beta = z.number().min(0).lt(1);
const stepSchema = z.strictObject({
  optimizer: z.enum(OPTIMIZERS).default('adamw'),
  momentum: beta.default(0.95),
  learningRate: z.number().min(0).max(1e6).default(1e-5),
  betas: z.tuple([beta, beta]).default([0.9, 0.95]),
  // The least normal f32 is about 1e-38, and an epsilon of zero would divide 0 by 0.
  epsilon: z.number().min(1e-30).default(1e-8),
  weightDecay: z.number().min(0).max(1e6).default(0),
  maxGradNorm: z.union([z.number().positive(), z.literal(Number.POSITIVE_INFINITY)]).default(1),
});

const learns = ({ role }: ParameterSpec): boolean => role !== 'routing-bias';

/** Whether a trainable parameter has that slot. Muon keeps a momentum, and no second moment. */
export function keepsSlot(spec: ParameterSpec, slot: Slot, optimizer: OptimizerName | undefined): boolean {
  return slot === 'master' || (learns(spec) && !(slot === 'variance' && optimizer === 'muon' && takesMuon(spec)));
}

/** AdamW or Muon, with clipping by the global norm. The weights hold the state; this holds the counts. */
export class Optimizer {
  /** The trained tokens whose gradients are in the weights' buffers. */
  tokens = 0;
  steps: number;
  /** Which one took those steps. */
  name: OptimizerName;
  readonly #parameters: readonly LoadedParameter[];
  readonly #balancer: Balancer | undefined;

  constructor(
    parameters: readonly LoadedParameter[],
    steps: number,
    name: OptimizerName = 'adamw',
    balancer?: Balancer,
  ) {
    this.#parameters = parameters.filter(({ spec }) => learns(spec));
    this.steps = steps;
    this.name = name;
    this.#balancer = balancer;
  }

  discard(): void {
    for (const { weight } of this.#parameters) weight.clearGradient();
    this.#balancer?.discard();
    this.tokens = 0;
  }

  step(options: StepOptions): Omit<StepResult, 'version'> {
    const { optimizer, momentum, maxGradNorm, weightDecay, ...adam } = parseAs(stepSchema, options, 'step');
    if (this.steps > 0 && optimizer !== this.name) {
      const advice = 'To change it, save a checkpoint and open that with resetOptimizer.';
      throw new InputError(`step: optimizer is "${optimizer}", but "${this.name}" took the steps so far. ${advice}`);
    }
    const { tokens } = this;
    if (tokens === 0) return { tokens, gradNorm: 0, skipped: 'empty' };
    // One NaN or infinity anywhere makes the norm non-finite, and the norm is known before any weight is touched.
    const squares = this.#parameters.reduce((sum, { weight }) => sum + weight.gradientSquares(), 0);
    const gradNorm = Math.sqrt(squares) / tokens;
    if (!Number.isFinite(gradNorm)) {
      this.discard();
      return { tokens, gradNorm, skipped: 'non-finite' };
    }
    // Negative, because the buffers hold the gradient of an objective to maximise.
    const gradientScale = -Math.min(1, maxGradNorm / gradNorm) / tokens;
    const step = ++this.steps;
    this.name = optimizer;
    let changed = 0;
    let matrixValues = 0;
    for (const { spec, weight } of this.#parameters) {
      const isMatrix = weight.kind === 'matrix';
      const settings = { ...adam, weightDecay: isMatrix ? weightDecay : 0, gradientScale, step };
      const byMuon = optimizer === 'muon' && takesMuon(spec);
      changed += weight.update(byMuon ? { ...settings, momentum, blocks: muonBlocks(spec) } : settings);
      if (isMatrix) matrixValues += weight.rows * weight.columns;
    }
    this.tokens = 0;
    return {
      tokens,
      gradNorm,
      changedShare: changed / matrixValues,
      ...(this.#balancer && { expertLoad: this.#balancer.step() }),
    };
  }
}
