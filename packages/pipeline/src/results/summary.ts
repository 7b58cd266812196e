import type { DraftCounts, Effort, Message, Reward, Task } from '@temperkit/core';
import type { Calibration, Usage } from '@temperkit/reward-judge';
import type { Lengths } from '@temperkit/rollouts';
import type { RunSummary } from '@temperkit/trainer';
import type { Split } from '../settings/common.ts';

export type Decoding = 'sampled' | 'greedy';

/** One model's score on one domain. */
export interface EvalResult extends Lengths {
  /** `base`, `cold-start`, `dpo`, `expert`, `student`, or the name of a stage of your own. */
  model: string;
  domain: string;
  /** The effort that an expert was trained for, or that the student was asked for. */
  effort: Effort | null;
  decoding: Decoding;
  split: Split;
  /** Which harnesses were drawn from, in a domain that holds some out. */
  harnesses?: 'training' | 'held-out';
  /** The mean over tasks of each task's mean reward. */
  score: number;
  /** Set where a judge's part of the reward is a win rate against the cold start. */
  judged?: true;
  /** By bootstrap over clusters of tasks. */
  ci95: [number, number];
  /** Graded tasks. */
  n: number;
  /** Attempts at each task. */
  samples: number;
  clusters: number;
  /** Attempts that could not be graded, or met an outage. The score leaves them out. */
  ungraded: number;
  /** Under `eval.by`, for each value that the column has in this domain. */
  by?: (Pick<EvalResult, 'score' | 'ci95' | 'n'> & Lengths & { value: string })[];
}

/** One attempt of an evaluation. */
export interface Transcript extends Pick<EvalResult, 'model' | 'domain' | 'effort' | 'decoding'> {
  /** The task's id, and what its row holds. */
  task: string;
  answer?: Task['answer'];
  metadata?: Task['metadata'];
  /** The prompt, and all that followed it. */
  messages: Message[];
  reward: Reward;
  sampledTokens: number;
  stopReason: string;
}

/** A model's score less another's, on the same tasks. */
export interface Comparison
  extends Pick<EvalResult, 'model' | 'domain' | 'effort' | 'decoding' | 'split' | 'harnesses' | 'n' | 'clusters'> {
  /** `cold-start` or `base`. */
  against: string;
  difference: number;
  /** By paired bootstrap over clusters of tasks. */
  ci95: [number, number];
}

/** How the weights at one step of an RL stage did on the validation tasks. */
export type Validation = Lengths & {
  step: number;
  /** The mean reward, whatever the length. */
  score: number;
  /** The same, decoded greedily. */
  greedyScore?: number;
  /** The mean reward under the budget at the stage's target multiplier. Checkpoints are ranked by it plus `score`. */
  budgetedReward: number;
  overBudgetShare: number;
};

export interface ExpertSummary {
  /** Its checkpoint's name. */
  name: string;
  domain: string;
  effort: Effort | null;
  /** Of the checkpoint that was kept. Absent when the domain has no validation tasks. */
  validation?: Validation;
  /** Whether it has the best validation score among its domain's experts. */
  chosen: boolean;
}

/** What a domain's judge has used, summed over resumes. */
export interface JudgeUsage extends Usage {
  domain: string;
  /** Against the pairs of `judge.calibration`. */
  calibration?: Calibration;
}

/** What became of one data file. */
export interface DataReport {
  /** The recipe key that names it, such as `domains.math.train`. */
  key: string;
  file: string;
  /** The rows that are used. */
  rows: number;
  /** In those rows; for tasks, in their prompts. */
  tokens: number;
  /** The token limit, and the lines of the rows dropped for being over it. */
  limit: number;
  overLong: number[];
  skipped: { line: number; reason: string }[];
  /** The rows left out for being validation or test tasks, and their lines. One line may hold several. */
  heldOut: number;
  heldOutLines: number[];
  /** The columns and message keys that nothing reads. */
  unused: string[];
}

/** What the synthesize stage made of one domain. */
export interface SynthesisSummary {
  domain: string;
  /** In a summary, relative to the run folder. */
  file: string;
  tasks: number;
  attempts: number;
  verified: number;
  /** As written, before any review. */
  rows: number;
  /** Further tasks, of which no attempt could be graded. */
  lost: number;
}

/** A run's `summary.json`. */
export interface Summary extends RunSummary {
  /** Only in a run that has the stage. */
  synthesized?: SynthesisSummary[];
  experts: ExpertSummary[];
  evals: EvalResult[];
  comparisons: Comparison[];
  /** The final model's scores less the base's. Format 1 has none. */
  overBase?: Comparison[];
  /** How the draft head did on some of the evaluation's tasks. */
  drafts?: DraftCounts;
  /** Absent where no domain has a judge. */
  judges?: JudgeUsage[];
  /** Summaries that format 1 stored have no `heldOut` or `unused`. */
  data: { key: string; rows: number; overLong: number; skipped: number; heldOut?: number; unused?: string[] }[];
}
