import { at, type DraftCounts, deriveSeed, InputError, uniformAt } from '@temperkit/core';
import { checkDraftRow, isAccepted, residual } from './accept.ts';
import type { Proposal } from './contracts.ts';
import {
  checkedSettings,
  checkTokens,
  likeliest,
  logSoftmax,
  nucleus,
  type SamplingSettings,
  sampleFrom,
} from './distribution.ts';

export interface RoundInput extends SamplingSettings {
  proposal: Proposal;
  /** The target's, at each proposed token and after the last. */
  logits: readonly ArrayLike<number>[];
  seed: number;
  /** Of the first token to emit, in prompt plus output. */
  position: number;
}

export interface Round {
  /** Those accepted, then one of the target's own. */
  tokens: number[];
  /** The target's, at the temperature (at 1 when greedy), over the whole vocabulary: `topP` does not renormalise them. */
  logprobs: number[];
}

export function checkProposal(place: string, { tokens, rows }: Proposal, width: number): void {
  checkTokens(`${place}: tokens`, tokens, width);
  if (!rows) return;
  if (rows.length !== tokens.length) {
    throw new InputError(`${place}: there are ${rows.length} rows for ${tokens.length} tokens. Give one per token.`);
  }
  for (const [i, row] of rows.entries()) checkDraftRow(`${place}: rows[${i}]`, row, at(tokens, i), width);
}

/** `verifyRound`, for input that has been checked. Rows past the first rejection are never read. */
export function settleRound(input: RoundInput & Required<SamplingSettings>): Round {
  const { proposal, logits, seed, position, temperature, topP } = input;
  const choose = (i: number, logprobs: Float64Array): number => {
    if (temperature === 0) return likeliest(at(logits, i));
    const [drafted, p, q] = [proposal.tokens[i], nucleus(logprobs, topP), proposal.rows?.[i]];
    const draw = uniformAt(seed, position + i);
    // For a draft that is sure of its token, the rule comes to drawing from p and seeing whether the two agree.
    if (drafted === undefined || !q) return sampleFrom(p, draw);
    const accepted = isAccepted(drafted, p, q, uniformAt(deriveSeed(seed, 'accept'), position + i));
    return accepted ? drafted : sampleFrom(residual(p, q), draw);
  };

  const round: Round = { tokens: [], logprobs: [] };
  for (const [i, row] of logits.entries()) {
    const logprobs = logSoftmax(row, temperature || 1);
    const token = choose(i, logprobs);
    round.tokens.push(token);
    round.logprobs.push(at(logprobs, token));
    if (token !== proposal.tokens[i]) break;
  }
  return round;
}

/** One round from the target's logits, with draws that depend on seed and position: for a scheduler with its own loop. */
export function verifyRound(input: RoundInput): Round {
  const { proposal, logits } = input;
  const width = logits[0]?.length ?? 0;
  if (logits.length !== proposal.tokens.length + 1 || logits.some((row) => row.length !== width)) {
    throw new InputError(
      `verifyRound: ${proposal.tokens.length} tokens need ${proposal.tokens.length + 1} rows of logits of one ` +
        `width, but the rows have the widths [${logits.map((row) => row.length).join(', ')}].`,
    );
  }
  checkProposal('verifyRound', proposal, width);
  return settleRound({ ...input, ...checkedSettings(input) });
}

/** Adds a round to the counts by position. */
export function countRound(counts: DraftCounts, drafted: number, accepted: number): void {
  for (let i = 0; i < drafted; i++) {
    counts.drafted[i] = (counts.drafted[i] ?? 0) + 1;
    counts.accepted[i] = (counts.accepted[i] ?? 0) + Number(i < accepted);
  }
}
