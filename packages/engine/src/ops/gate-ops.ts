import type { Activation, Traced, Weight } from './operands.ts';

export interface SituBounds {
  gate: number;
  up: number;
}

/** What one reader of Attention Residuals has learned. */
export interface ResidualMix<W extends Weight = Weight> {
  query: W;
  keyGain: W;
  /** Of a norm that follows the mixture. */
  gain?: W;
  epsilon: number;
}

/** Operations that weigh values by other values. */
export interface GateOps {
  /** a tanh(gate / a) sigmoid(gate) × b tanh(up / b) for the bounds a and b, where a row is its gates, then its ups. */
  situ(gateUp: Activation, bounds: SituBounds): Traced;
  /** gelu(gate) × up, with GELU in its tanh form. */
  geglu(gateUp: Activation): Traced;
  /** a × b, value by value */
  multiply(a: Activation, b: Activation): Traced;
  /** x × sigmoid(gate) */
  sigmoid(x: Activation, gate: Activation): Traced;
  /** For each row, Σᵢ softmaxᵢ(query · RMSNorm(valueᵢ, keyGain)) valueᵢ. */
  mixResiduals(values: readonly Activation[], mix: ResidualMix): Traced;
}
