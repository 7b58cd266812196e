import type { BufferHandle as B, HeadArguments } from './arguments.ts';

/** What a frozen vision tower needs besides products. */
export interface EncoderMethods {
  layerNorm(rows: number, width: number, epsilon: number, y: B, x: B, gain: B, bias: B): void;
  /** In its tanh form. */
  gelu(count: number, y: B, x: B): void;
  /** Every token attends to all of them. */
  fullAttention(...args: [...HeadArguments, tokens: number, y: B, qkv: B]): void;
}
