/** Draft heads: small networks that guess a model's next tokens, which the model then checks in one pass. */

export interface DraftOptions {
  /** The head's folder. By default `draft/` in the model's own. */
  directory?: string;
  /** Tokens to draft a round. By default it adapts to measured acceptance and cost, down to none. */
  length?: number;
  /**
   * `match`, the default, keeps a drafted token if the model draws that very token, so a sample is the same as without
   * a draft. `resample` keeps it with probability min(1, p / q), which is more often. Samples then have the model's
   * distribution, but which one a seed gives depends on where rounds begin. Greedy decoding is the same under both.
   */
  rule?: 'match' | 'resample';
}

/** By position in the draft: how many rounds proposed a token there, and in how many it was accepted. */
export interface DraftCounts {
  drafted: number[];
  accepted: number[];
}

/** With a = Σ min(p, q) the acceptance rate: −log a; KL(p ‖ q); and a blend of KL and 1 − a. */
export const DRAFT_LOSSES = ['lk', 'kl', 'hybrid'] as const;
export type DraftLossName = (typeof DRAFT_LOSSES)[number];
