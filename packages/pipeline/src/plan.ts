import type { DataReport } from './summary.ts';

export interface StagePlan {
  id: string;
  steps: number;
  /** Tokens through the forward and backward pass. */
  trainTokens: number;
  /** Tokens sampled, for budgets and validation too. An upper bound: every attempt is taken to reach its cap. */
  sampleTokens: number;
  /** Tokens through the forward pass alone: prompts, and what teachers score. */
  scoreTokens: number;
  /** `null` when the runtime gives no estimates, here and below. */
  seconds: number | null;
}

/** What a run would do and cost. */
export interface Plan {
  model: { base: string; architecture: string; parameters: number };
  data: DataReport[];
  stages: StagePlan[];
  eval: { sampleTokens: number; scoreTokens: number; seconds: number | null };
  /** At the peak. */
  memoryBytes: number | null;
  diskBytes: number | null;
  trainSeconds: number | null;
  warnings: string[];
}
