import type { Activation, Heads, Weight } from './operands.ts';

/** What a vision tower needs besides products. It is frozen, so these have no gradient. */
export interface EncoderOps {
  layerNorm(x: Activation, gain: Weight, bias: Weight, epsilon: number): Activation;
  /** In its tanh form. */
  gelu(x: Activation): Activation;
  /** Every row attends to all of them. */
  fullAttention(qkv: Activation, heads: Heads): Activation;
}
