import { at, type Sample } from '@temperkit/core';

/** For each position, the share of drafts that were right up to and including it. */
export function acceptanceByPosition(samples: readonly Sample[]): number[] {
  const totals: { drafted: number; accepted: number }[] = [];
  for (const { drafted, accepted } of samples.flatMap(({ drafts }) => drafts ?? [])) {
    for (const [i, count] of drafted.entries()) {
      const total = totals[i] ?? { drafted: 0, accepted: 0 };
      totals[i] = { drafted: total.drafted + count, accepted: total.accepted + at(accepted, i) };
    }
  }
  return totals.map(({ drafted, accepted }) => accepted / drafted);
}

/** The tokens that a round emits: those accepted, and one of the target's own. */
export const acceptanceLength = (byPosition: readonly number[]): number => byPosition.reduce((a, b) => a + b, 1);
