/**
 * The accept rule, with p the target's distribution and q the draft's. A token drawn from q is kept with probability
 * min(1, p / q), which yields min(p, q). Otherwise one is drawn from what p has left, max(0, p − q). Together that is p.
 */
import { at, InputError, type Random } from '@temperkit/core';
import { checkRow, checkTokens, sampleFrom } from './distribution.ts';

export interface DraftInput {
  tokens: ArrayLike<number>;
  /** For each token, the probabilities that it was drawn from, after any temperature and top-p. */
  draft: readonly ArrayLike<number>[];
  /** The target's probabilities at each token, and one more row for after the last. */
  target: readonly ArrayLike<number>[];
  random: Random;
}

/** The chance that a token drawn from the draft is accepted: Σ min(p, q), or 1 less the total variation distance. */
export function acceptanceRate(targetRow: ArrayLike<number>, draftRow: ArrayLike<number>): number {
  checkRow('acceptanceRate: the target row', targetRow, targetRow.length, 'partial');
  checkRow('acceptanceRate: the draft row', draftRow, targetRow.length, 'partial');
  let sum = 0;
  for (let id = 0; id < targetRow.length; id++) sum += Math.min(targetRow[id] ?? 0, draftRow[id] ?? 0);
  return sum;
}

export function checkDraftRow(place: string, row: ArrayLike<number>, token: number, width: number): void {
  checkRow(place, row, width);
  if (at(row, token) > 0) return;
  throw new InputError(
    `${place} gives its token, ${token}, probability 0. Give the row that the token was drawn from.`,
  );
}

export function isAccepted(token: number, p: ArrayLike<number>, q: ArrayLike<number>, draw: number): boolean {
  return draw * at(q, token) < at(p, token);
}

/** The weights to draw from after a rejection. Rows that differ only by rounding may leave nothing: then it is p. */
export function residual(p: ArrayLike<number>, q: ArrayLike<number>): ArrayLike<number> {
  const left = new Float64Array(p.length);
  for (let id = 0; id < left.length; id++) left[id] = Math.max(0, (p[id] ?? 0) - (q[id] ?? 0));
  return left.some((weight) => weight > 0) ? left : p;
}

/** The tokens to emit: those accepted, then one of the target's own. They are distributed as if the target drew all. */
export function verifyDraft({ tokens, draft, target, random }: DraftInput): number[] {
  if (draft.length !== tokens.length || target.length !== tokens.length + 1) {
    throw new InputError(
      `verifyDraft: ${tokens.length} tokens need ${tokens.length} draft rows and ${tokens.length + 1} target rows, ` +
        `but there are ${draft.length} and ${target.length}.`,
    );
  }
  const width = at(target, 0).length;
  checkTokens('verifyDraft: tokens', tokens, width);
  for (const [i, row] of target.entries()) checkRow(`verifyDraft: target[${i}]`, row, width);
  for (const [i, row] of draft.entries()) checkDraftRow(`verifyDraft: draft[${i}]`, row, at(tokens, i), width);

  const accepted: number[] = [];
  for (const [i, q] of draft.entries()) {
    const [token, p] = [at(tokens, i), at(target, i)];
    if (!isAccepted(token, p, q, random())) return [...accepted, sampleFrom(residual(p, q), random())];
    accepted.push(token);
  }
  return [...accepted, sampleFrom(at(target, tokens.length), random())];
}
