/**
 * How many tokens to draft: the length with the most expected tokens for its measured cost, which may be none.
 *
 * Acceptance is measured for each position and cost for each length, since neither follows a simple law: later tokens
 * of a draft are worse, and a second row can cost far more than a third. Other lengths are tried now and then, out of
 * a budget, so that a draft which has become useful is noticed and a useless one costs little.
 *
 * Costs are kept apart by batch size. Further rows are nearly free only while a step waits on memory, so drafts shorten
 * as a batch grows.
 */
import { at, InputError } from '@temperkit/core';
import { checkCount } from './distribution.ts';

export interface RoundOutcome {
  /** In a batch, the longest draft. */
  drafted: number;
  /** In a batch, one for each sequence. */
  accepted: number | readonly number[];
  /** Of drafting and verifying, in any one unit. */
  cost: number;
  /**
   * Work that any draft brings on once, such as a head reading the tokens that it has missed. It says nothing of this
   * length's cost, but it is paid for out of the time for trials. Default 0.
   */
  setupCost?: number;
}

export interface DraftLength {
  /** For each of a batch of `sequences`, by default one. */
  next(sequences?: number): number;
  record(outcome: RoundOutcome): void;
}

export interface AdaptiveLengthOptions {
  /** Default 7. */
  max?: number;
  /** The share of the time that may be lost to trying other lengths. Default 0.01. */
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

export function adaptiveLength({ max = 7, exploration = 0.01 }: AdaptiveLengthOptions = {}): DraftLength {
  checkCount('adaptiveLength: max', max, 0);
  if (!(exploration >= 0 && exploration <= 1)) {
    throw new InputError(`adaptiveLength: exploration is ${exploration}. Give a share from 0 to 1, such as 0.01.`);
  }
  // How often the draft was right at each position, when it was right before it. It starts hopeful, with one round's weight.
  const positions = Array.from({ length: max }, () => ({ rate: 0.7, weight: 1 }));
  const samplesBySize = new Map<number, number[][]>();
  let budget = 0;
  let turn = 0;
  /** While a trial runs: what its tokens would have cost at the best length, and the least that it is charged. */
  let trial: { worth: number; leastCharge: number } | undefined;

  /** By length, the latest costs for each sequence, in batches within about a fifth of this size. */
  function samplesFor(sequences: number): number[][] {
    const size = Math.round(2 * Math.log2(sequences));
    const samples = samplesBySize.get(size) ?? Array.from({ length: max + 1 }, (): number[] => []);
    samplesBySize.set(size, samples);
    return samples;
  }

  /** An untried length lies on the line through two tried ones, and no length costs more than a longer one. */
  function costs(samples: readonly number[][], isBatch: boolean): number[] {
    const tried = samples.flatMap((values, length) => {
      const cost = median(values);
      return cost === undefined ? [] : [{ length, cost }];
    });
    const line = samples.map((_, length) => {
      const below = tried.findLast((point) => point.length <= length) ?? at(tried, 0);
      const above = tried.find((point) => point.length > length);
      // Beyond the longest, one sequence hopes for free rows, and a batch expects the trend to go on.
      const other = above ?? (isBatch ? at(tried, 0) : below);
      const slope = other === below ? 0 : (other.cost - below.cost) / (other.length - below.length);
      return below.cost + (above ? slope : Math.max(0, slope)) * (length - below.length);
    });
    return line.map((_, length) => Math.min(...line.slice(length)));
  }

  return {
    next(sequences = 1) {
      checkCount('adaptiveLength: sequences', sequences, 1);
      const samples = samplesFor(sequences);
      if (at(samples, 0).length < FIRST_PLAIN_ROUNDS) return 0;
      let [tokens, reach] = [1, 1];
      // In a batch a long draft may cost many steps, so the first is a short one.
      const isFirst = sequences > 1 && samples.slice(1).every((latest) => latest.length === 0);
      const plans = costs(isFirst ? samples.slice(0, 2) : samples, sequences > 1).map((cost, length) => {
        if (length > 0) {
          reach *= at(positions, length - 1).rate;
          tokens += reach;
        }
        return { length, cost, tokens, price: cost / tokens };
      });
      const best = plans.reduce((best, plan) => (plan.price * MARGIN < best.price ? plan : best));
      if (budget <= 0) return best.length;
      turn = (turn + 1) % plans.length;
      const plan = at(plans, turn);
      trial = { worth: sequences * plan.tokens * best.price, leastCharge: sequences * LEAST_CHARGE * best.cost };
      return plan.length;
    },

    record({ drafted, accepted, cost, setupCost = 0 }) {
      const counts = [accepted].flat();
      const latest = counts.length > 0 ? samplesFor(counts.length)[drafted] : undefined;
      if (!latest || !(counts.every((count) => count >= 0 && count <= drafted) && cost >= 0 && Number.isFinite(cost))) {
        throw new InputError(
          `adaptiveLength: a round cannot accept ${accepted} of ${drafted} tokens at a cost of ${cost} (max is ${max}).`,
        );
      }
      if (latest.push(cost / counts.length) > COST_WINDOW) latest.shift();
      // Nothing is saved up, so that a pause pays for one trial and not for hundreds.
      budget = Math.min(budget, 0) + exploration * cost;
      // A trial pays what it took. Its estimate is too low, since a length that is rarely run finds the caches cold.
      if (trial) budget -= Math.max(cost + setupCost - trial.worth, trial.leastCharge);
      trial = undefined;
      for (const [i, position] of positions.entries()) {
        position.weight *= MEMORY;
        const tested = i < drafted ? counts.filter((count) => count >= i) : [];
        if (tested.length === 0) continue;
        const right = tested.filter((count) => count > i).length;
        position.weight += tested.length;
        position.rate += (right - tested.length * position.rate) / position.weight;
      }
    },
  };
}

export function fixedLength(length: number): DraftLength {
  checkCount('draftLength', length, 0);
  return { next: () => length, record: () => {} };
}
