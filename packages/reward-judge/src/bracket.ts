import { at, type Random, shuffled } from '@temperkit/core';

export type Pairing = readonly [number, number];

export function everyPair(players: readonly number[]): Pairing[] {
  return players.flatMap((a, place) => players.slice(place + 1).map((b): Pairing => [a, b]));
}

/**
 * Seats the players round a table at random. Each meets those 1, 2, 4, … seats away: about K log₂ K matches.
 *
 * Unlike a knockout or a Swiss draw, opponents do not depend on results. So all matches run at once, everyone plays
 * equally often, and a win rate is an unbiased estimate of the one against the whole field.
 */
export function sparsePairs(players: readonly number[], random: Random): Pairing[] {
  const seats = shuffled(players, random);
  const pairs: Pairing[] = [];
  for (let gap = 1; 2 * gap <= seats.length; gap *= 2) {
    // Those who sit opposite each other would meet twice.
    const count = 2 * gap === seats.length ? gap : seats.length;
    for (let seat = 0; seat < count; seat++) pairs.push([at(seats, seat), at(seats, (seat + gap) % seats.length)]);
  }
  return pairs;
}
