import type { CausalModel } from './contracts.ts';

export interface FunctionModelOptions extends Omit<CausalModel, 'open'> {
  /** The logits of the token that follows these. */
  logits(tokens: readonly number[]): ArrayLike<number>;
}

/** A model from a plain function, such as an n-gram table. It has no cache, so as a target it gains no speed. */
export function functionModel({ logits, ...identity }: FunctionModelOptions): CausalModel {
  return {
    ...identity,
    open() {
      let held: number[] = [];
      return {
        get length() {
          return held.length;
        },
        extend(tokens, rows) {
          held = held.concat(tokens);
          return Array.from({ length: rows }, (_, row) => logits(held.slice(0, held.length - rows + row + 1)));
        },
        truncate(length) {
          held = held.slice(0, length);
        },
      };
    },
  };
}
