import { at, type Random, shuffled } from '@temperkit/core';

export type Pairing = readonly [number, number];

export function everyPair(players: readonly number[]): Pairing[] {
  return players.flatMap((a, place) => players.slice(place + 1).map((b): Pairing => [a, b]));
}

/**
 * Puts the players in a random ring. Each meets those 1, 2, 4, … places away: about K log₂ K matches.
 *
 * Unlike a knockout or a Swiss draw, opponents do not depend on results. So all matches run at once, everyone plays
 * equally often, and a win rate is an unbiased estimate of the one against the whole field.
 */
export function sparsePairs(players: readonly number[], random: Random): Pairing[] {
  const ring = shuffled(players, random);
  const pairs: Pairing[] = [];
  for (let gap = 1; 2 * gap <= ring.length; gap *= 2) {
    // Those who sit opposite each other would meet twice.
    const count = 2 * gap === ring.length ? gap : ring.length;
    for (let i = 0; i < count; i++) pairs.push([at(ring, i), at(ring, (i + gap) % ring.length)]);
  }
  return pairs;
}
