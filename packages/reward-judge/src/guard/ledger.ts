import { TemperkitError } from '@temperkit/core';
import { costOf, type Prices, type Tokens } from './cost.ts';

/** The next call could pass the cap, so it was not made. */
export class SpendingCapError extends TemperkitError {
  override readonly name: string = 'SpendingCapError';

  static override is(error: unknown): error is SpendingCapError {
    return TemperkitError.is(error) && error.name === 'SpendingCapError';
  }
}

export interface Caps {
  prices?: Prices;
  maxCost?: number;
  maxTotalTokens?: number;
}

export interface Ledger {
  spent(): Tokens;
  /** Sets aside the most that a call can use. The function that it gives enters what the call did use. */
  reserve(most: Tokens): Promise<(used: Tokens) => void>;
}

export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0 };

const plus = (a: Tokens, b: Tokens): Tokens => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
});

/** Checking only what has been spent would let every call in flight overshoot the cap together. */
export function createLedger({ prices, maxCost, maxTotalTokens }: Caps, before = NO_TOKENS): Ledger {
  const open = new Map<Promise<void>, Tokens>();
  let spent = before;

  const capPassedBy = (total: Tokens): string | undefined => {
    if (maxTotalTokens !== undefined && total.inputTokens + total.outputTokens > maxTotalTokens) {
      return `${maxTotalTokens} tokens, with ${spent.inputTokens + spent.outputTokens} used`;
    }
    if (prices && maxCost !== undefined && costOf(total, prices) > maxCost) {
      return `${maxCost}, with ${Number(costOf(spent, prices).toPrecision(4))} spent`;
    }
    return undefined;
  };

  return {
    spent: () => spent,
    async reserve(most) {
      for (;;) {
        const cap = capPassedBy([...open.values()].reduce(plus, plus(spent, most)));
        if (cap === undefined) break;
        if (open.size === 0) {
          throw new SpendingCapError(`The next call could pass the spending cap of ${cap}. Raise the cap to go on.`);
        }
        await Promise.race(open.keys());
      }
      let release = (): void => {};
      const settled = new Promise<void>((resolve) => {
        release = resolve;
      });
      open.set(settled, most);
      return (used) => {
        spent = plus(spent, used);
        open.delete(settled);
        release();
      };
    },
  };
}
