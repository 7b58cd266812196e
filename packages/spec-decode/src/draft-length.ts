/**
 * How many tokens to draft: the length with the most expected tokens for its measured cost, which may be none.
 *
 * Acceptance is measured for each position and cost for each length, since neither follows a simple law: later tokens
 * of a draft are worse, and a second row can cost far more than a third. Other lengths are tried now and then, out of
 * a budget, so that a draft which has become useful is noticed and a useless one costs little.
 */
import { at, InputError } from '@temperkit/core';
import { checkCount } from './distribution.ts';

export interface RoundOutcome {
  drafted: number;
  accepted: number;
  /** Of drafting and verifying, in any one unit. */
  cost: number;
}

export interface DraftLength {
  next(): number;
  record(outcome: RoundOutcome): void;
}

export interface AdaptiveLengthOptions {
  /** Default 7. */
  max?: number;
  /** The share of the time that may be lost to trying other lengths. Default 0.02. */
  exploration?: number;
}

/** What is left of a measured acceptance's weight after each round. */
const MEMORY = 0.99;
/** A length's cost is the median of its latest rounds, so that one pause for garbage collection changes nothing. */
const COST_WINDOW = 5;
const FIRST_PLAIN_ROUNDS = 3;
/** A longer draft must beat a shorter one by this factor, which is about the noise in the costs. */
const MARGIN = 1.02;
/** Even a trial that looks free is charged this share of a round, or trials would take every round. */
const LEAST_CHARGE = 0.1;

const median = (values: readonly number[]): number | undefined =>
  values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

export function adaptiveLength({ max = 7, exploration = 0.02 }: AdaptiveLengthOptions = {}): DraftLength {
  checkCount('adaptiveLength: max', max, 0);
  if (!(exploration >= 0 && exploration <= 1)) {
    throw new InputError(`adaptiveLength: exploration is ${exploration}. Give a share from 0 to 1, such as 0.02.`);
  }
  // How often the draft was right up to and including each position. It starts hopeful, with one round's weight.
  const reach = Array.from({ length: max }, (_, i) => ({ rate: 0.7 ** (i + 1), weight: 1 }));
  const samples = Array.from({ length: max + 1 }, (): number[] => []);
  let budget = 0;
  let trial = 0;

  /** An untried length lies on the line between its tried neighbours, and no length costs more than a longer one. */
  function costs(): number[] {
    const tried = samples.flatMap((values, length) => {
      const cost = median(values);
      return cost === undefined ? [] : [{ length, cost }];
    });
    const line = samples.map((_, length) => {
      const below = tried.findLast((point) => point.length <= length) ?? at(tried, 0);
      const above = tried.find((point) => point.length > length);
      if (!above) return below.cost;
      return below.cost + ((above.cost - below.cost) * (length - below.length)) / (above.length - below.length);
    });
    return line.map((_, length) => Math.min(...line.slice(length)));
  }

  return {
    next() {
      if (at(samples, 0).length < FIRST_PLAIN_ROUNDS) return 0;
      let tokens = 1;
      const plans = costs().map((cost, length) => {
        if (length > 0) tokens += at(reach, length - 1).rate;
        return { length, cost, tokens, price: cost / tokens };
      });
      const best = plans.reduce((best, plan) => (plan.price * MARGIN < best.price ? plan : best));
      if (budget <= 0) return best.length;
      trial = (trial + 1) % plans.length;
      const plan = at(plans, trial);
      budget -= Math.max(plan.cost - plan.tokens * best.price, LEAST_CHARGE * best.cost);
      return plan.length;
    },

    record({ drafted, accepted, cost }) {
      const latest = samples[drafted];
      if (!latest || !(accepted >= 0 && accepted <= drafted && cost >= 0 && Number.isFinite(cost))) {
        throw new InputError(
          `adaptiveLength: a round cannot accept ${accepted} of ${drafted} tokens at a cost of ${cost} (max is ${max}).`,
        );
      }
      if (latest.push(cost) > COST_WINDOW) latest.shift();
      // Nothing is saved up, so that a pause pays for one trial and not for hundreds.
      budget = Math.min(budget, 0) + exploration * cost;
      for (const [i, position] of reach.entries()) {
        position.weight *= MEMORY;
        if (i >= drafted) continue;
        position.weight += 1;
        position.rate += ((i < accepted ? 1 : 0) - position.rate) / position.weight;
      }
    },
  };
}

export function fixedLength(length: number): DraftLength {
  checkCount('draftLength', length, 0);
  return { next: () => length, record: () => {} };
}
