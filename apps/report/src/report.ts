/** All that the page shows, as plain JSON. The browser's code shares these types, so this file imports nothing. */

export type Effort = 'low' | 'high' | 'max';

export interface Score {
  model: string;
  domain: string;
  effort: Effort | null;
  decoding: 'sampled' | 'greedy';
  split: string;
  harnesses?: 'training' | 'held-out';
  judged?: true;
  score: number;
  ci95: [number, number];
  tokens: number;
  sampledTokens?: number;
  truncatedShare?: number;
  n: number;
}

export interface Agreement {
  domain: string;
  rate: number | null;
  ci95: [number, number];
  n: number;
}

/** The numbers of a line in `metrics.jsonl`, or the means of several lines. */
export type Point = { step: number } & Partial<Record<string, number>>;

export interface Stage {
  id: string;
  /** `sft`, `dpo`, `rl`, `mopd`, `draft`, or whatever a user's stage says. */
  kind: string;
  domain?: string;
  effort?: Effort;
  steps: Point[];
  validations: Point[];
  /** The step of the checkpoint that validation has chosen. */
  kept?: number;
  /** Steps whose gradient was not finite. */
  nonFinite: number;
}

export interface Turn {
  role: string;
  content: string;
  images?: { hash: string; width: number; height: number; source: string }[];
  thinking?: string;
  calls?: { name: string; arguments: string }[];
}

/** A stretch of a span's text. What the student sampled has the distillation reward of its tokens. */
export interface Piece {
  text: string;
  reward?: number;
}

export interface Attempt {
  reward: number | null;
  advantage?: number | null;
  used: number;
  /** Every token that it sampled, budgeted or not. */
  sampled: number;
  stopReason: string;
  turns: Turn[];
  /** In distillation, one list for each span. */
  pieces?: Piece[][];
}

export interface Scorepad {
  rubric: { text: string; weight: number }[];
  /** `scores` are a candidate's means over the matches that it was scored in. */
  candidates: { text: string; winRate: number | null; tooLong: boolean; scores: number[]; total: number | null }[];
}

export interface Group {
  stage: string;
  step: number;
  domain: string;
  task: string;
  effort?: Effort;
  /** The most tokens that an attempt could use. */
  limit?: number;
  harness?: string;
  attempts: Attempt[];
  /** How many the group had. */
  size: number;
  scorepad?: Scorepad;
}

export interface TensorError {
  relativeError: number;
  saturatedShare: number;
  zeroedShare: number;
}

export interface Quantization {
  scaleRule: string;
  /** The worst first. */
  tensors: (TensorError & { name: string })[];
  total: TensorError & { count: number; bytes: number };
}

export interface Warning {
  kind: 'collapse' | 'no-signal' | 'growing-length' | 'non-finite' | 'run';
  /** Absent from those that the run itself gave. */
  stage?: string;
  message: string;
}

export interface Report {
  formatVersion: 1;
  /** The run folder's name. */
  name: string;
  base: string;
  seed: number;
  /** Absent until the run has finished. */
  result?: {
    seconds: number;
    maxLogprobGap: number;
    /** The tokens that the gap covers. A format 1 run did not count them. */
    comparedTokens?: number;
    scores: Score[];
    /** For each judge that was measured against labelled pairs. */
    agreements?: Agreement[];
    /** By position in the draft. */
    drafts?: { drafted: number[]; accepted: number[] };
  };
  warnings: Warning[];
  stages: Stage[];
  groups: Group[];
  /** Of the groups' images, as data URLs by hash. */
  thumbnails?: Record<string, string>;
  quantization?: Quantization;
}
