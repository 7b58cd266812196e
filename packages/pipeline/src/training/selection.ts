import type { Selection, Weights } from '../folder/state.ts';
import type { Validation } from '../summary.ts';
import type { Validator } from './stage.ts';

/** The weights that a stage starts from are its first candidate. */
export function startSelection({ baseline, judge }: Validator, weights: Weights): Selection {
  const best = judge(baseline, 0);
  return { validated: 0, startScore: best.score, best, bestWeights: weights, bestOutcomes: baseline };
}

const merit = ({ budgetedReward, score }: Validation): number => budgetedReward + score;

/**
 * Whether to keep a checkpoint in place of the best so far. A tie goes to the later.
 *
 * Budgeted reward alone would not do. A short wrong reply earns 0 and a long right one -1, so an expert that has
 * collapsed can outrank a sound one that is still too long. With the plain score added, a wrong reply costs as much as
 * a long one.
 */
export function isBetter(candidate: Validation, { best, startScore }: Selection, maxScoreDrop: number): boolean {
  const floor = startScore - maxScoreDrop * Math.abs(startScore);
  return candidate.score >= floor && merit(candidate) >= merit(best);
}
