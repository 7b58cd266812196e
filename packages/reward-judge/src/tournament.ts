import { at, createLimiter, createRandom, messageOf, parseInput, type Reward, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import { everyPair, type Pairing, sparsePairs } from './bracket.ts';

/** `a` is whichever candidate was shown first. */
export type Verdict = 'a' | 'b' | 'tie';

export interface Contestant {
  text: string;
  length: number;
}

/** `a` and `b` are places in the group, and `points` are `a`'s: 1, ½ or 0. */
export type Match = { a: number; b: number } & (
  | { outcome: 'judged'; points: number; verdicts: [aFirst: Verdict, bFirst: Verdict]; flipped: boolean }
  | { outcome: 'length'; points: number }
  | { outcome: 'failed'; error: string }
);

export interface TournamentOptions<C extends Contestant> {
  candidates: readonly C[];
  compare: (a: C, b: C) => Promise<Verdict>;
  /** σ·ℓ₀. A longer candidate loses without a comparison. */
  maxLength?: number;
  /** `full`, the default, plays every pair, and `sparse` about K log₂ K of them. */
  bracket?: 'full' | 'sparse';
  /** Draws the sparse bracket. */
  seed?: number;
  /** Comparisons under way at once. Default 16. */
  concurrency?: number;
  signal?: AbortSignal;
}

export interface TournamentResult {
  /** Each candidate's win rate, or `null` if it has no match left. */
  rewards: Reward[];
  matches: Match[];
  /** The share of judged matches whose verdict changed with the order, or `null` if there were none. */
  flipRate: number | null;
}

const optionsSchema = z.object({
  candidates: z.array(z.object({ length: z.number().min(0) })),
  compare: z.custom((value) => typeof value === 'function', 'expected a function'),
  maxLength: z.union([z.number().min(0), z.literal(Number.POSITIVE_INFINITY)], 'expected 0 or more').optional(),
  bracket: z.enum(['full', 'sparse']).default('full'),
  seed: z.int().default(0),
  concurrency: z.int().min(1).default(16),
});

const POINTS = { a: 1, tie: 0.5, b: 0 } as const;

/** 1.15 × 100 is 114.99999999999999 in floating point, and a length of 115 is within that limit. */
const ROUNDING_SLACK = 1 + 4 * Number.EPSILON;

export function isTooLong({ length }: Contestant, maxLength = Number.POSITIVE_INFINITY): boolean {
  return length > maxLength * ROUNDING_SLACK;
}

export function flipRateOf(matches: readonly Match[]): number | null {
  const judged = matches.filter((match) => match.outcome === 'judged');
  return judged.length > 0 ? judged.filter(({ flipped }) => flipped).length / judged.length : null;
}

/** `weight` is how many of the full bracket's matches each judged one stands for. */
function winRates(count: number, matches: readonly Match[], weight: number): Reward[] {
  const tallies = Array.from({ length: count }, () => ({ won: 0, played: 0 }));
  const enter = (player: number, points: number, stake: number): void => {
    at(tallies, player).won += stake * points;
    at(tallies, player).played += stake;
  };
  for (const match of matches) {
    if (match.outcome === 'failed') continue;
    const stake = match.outcome === 'judged' ? weight : 1;
    enter(match.a, match.points, stake);
    enter(match.b, 1 - match.points, stake);
  }
  return tallies.map(({ won, played }) => (played > 0 ? won / played : null));
}

/**
 * Turns pairwise verdicts into win rates. Each pair is compared in both orders, and only a verdict that survives the
 * swap is a win, so a judge's taste for one position cancels out.
 *
 * Matches that length decides cost nothing, so even the sparse bracket plays them all. That keeps every candidate
 * within the limit above every one beyond it.
 */
export async function tournament<C extends Contestant>(options: TournamentOptions<C>): Promise<TournamentResult> {
  const { maxLength, bracket, seed, concurrency } = parseInput(optionsSchema, options, 'tournament');
  const { candidates, compare, signal } = options;
  const limit = createLimiter(concurrency);

  const ask = (first: number, second: number): Promise<Verdict> =>
    limit(async () => {
      signal?.throwIfAborted();
      const verdict = await compare(at(candidates, first), at(candidates, second));
      if (Object.hasOwn(POINTS, verdict)) return verdict;
      throw new TemperkitError(`compare returned ${JSON.stringify(verdict)}, not "a", "b" or "tie".`);
    });

  const play = async ([a, b]: Pairing): Promise<Match> => {
    const [aFirst, bFirst] = await Promise.allSettled([ask(a, b), ask(b, a)]);
    // One order alone would let the bias back in.
    if (aFirst.status === 'rejected') return { a, b, outcome: 'failed', error: messageOf(aFirst.reason) };
    if (bFirst.status === 'rejected') return { a, b, outcome: 'failed', error: messageOf(bFirst.reason) };
    const flipped = POINTS[aFirst.value] + POINTS[bFirst.value] !== 1;
    const points = flipped ? POINTS.tie : POINTS[aFirst.value];
    return { a, b, outcome: 'judged', points, verdicts: [aFirst.value, bFirst.value], flipped };
  };

  const forfeit = ([a, b]: Pairing): Match => {
    const shorter = Math.sign(at(candidates, b).length - at(candidates, a).length);
    return { a, b, outcome: 'length', points: (1 + shorter) / 2 };
  };

  const fits = (player: number): boolean => !isTooLong(at(candidates, player), maxLength);
  const players = [...candidates.keys()];
  const field = players.filter(fits);
  const pairs = bracket === 'full' ? everyPair(field) : sparsePairs(field, createRandom(seed));
  const forfeits = field.length < players.length ? everyPair(players).filter((pair) => !pair.every(fits)) : [];
  const matches = [...(await Promise.all(pairs.map(play))), ...forfeits.map(forfeit)];
  signal?.throwIfAborted();
  const weight = (field.length * (field.length - 1)) / 2 / pairs.length;
  return { rewards: winRates(candidates.length, matches, weight), matches, flipRate: flipRateOf(matches) };
}
