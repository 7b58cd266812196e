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
  /** How it went, in a few sentences. */
  story: string;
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

export type Outcome = 'correct' | 'failed' | 'ungraded' | 'over-budget' | 'cut-off';

export interface Attempt {
  /** One of the first three, and any of the others. */
  outcomes: Outcome[];
  reward: number | null;
  /** The reward that was trained on, in a stage with a budget. */
  budgetedReward?: number | null;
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
  /** Of its line in the stage's log, in bytes. A link names it by this. */
  offset: number;
  step: number;
  domain: string;
  task: string;
  effort?: Effort;
  /** The most tokens that the schedule allowed an attempt. */
  limit?: number;
  harness?: string;
  attempts: Attempt[];
  scorepad?: Scorepad;
}

/** Small copies of images as data URLs, by hash. */
export type Thumbnails = Record<string, string>;

/** A stretch of a stage's trajectory log. */
export interface Chunk {
  id: string;
  stage: string;
  firstStep: number;
  lastStep: number;
  bytes: number;
  /** A `ChunkContent` as gzipped JSON in base64. Absent where a server has it, or the page has no room. */
  content?: string;
}

export interface ChunkContent {
  groups: Group[];
  thumbnails: Thumbnails;
}

export interface Reply {
  turns: Turn[];
  reward: number | null;
  isCorrect?: boolean;
  sampledTokens: number;
  stopReason: string;
}

/** Several models' replies to the same prompts. */
export interface ReplyTable {
  /** A domain, or the recipe key of the rows. */
  source: string;
  split: string;
  decoding: 'sampled' | 'greedy';
  columns: { model: string; effort: Effort | null }[];
  tasks: { prompt: Turn[]; answer?: string; replies: (Reply | null)[] }[];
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
  /** Of the fault, in a diagnosis. */
  name?: string;
  stage?: string;
  /** The setting to change. */
  setting?: string;
  message: string;
}

export interface Status {
  state: 'running' | 'finished' | 'stopped' | 'failed' | 'killed';
  stage?: string;
  error?: string;
  /** As the process last wrote it down. */
  memory?: { usedBytes: number; machineBytes: number };
}

export interface Result {
  seconds: number;
  maxLogprobGap: number;
  /** The tokens that the gap covers. A format 1 run did not count them. */
  comparedTokens?: number;
  /** What the run has gained, in sentences. */
  headlines: string[];
  scores: Score[];
  /** For each judge that was measured against labelled pairs. */
  agreements?: Agreement[];
  /** By position in the draft. */
  drafts?: { drafted: number[]; accepted: number[] };
}

export interface Overview {
  /** The run folder's name. */
  name: string;
  base: string;
  seed: number;
  status: Status;
  /** Absent until the run has finished. */
  result?: Result;
  /** The diagnoses first. */
  warnings: Warning[];
  stages: Stage[];
}

export interface Compared extends Overview {
  /** Where its recipe differs. */
  settings: { key: string; own: string; other: string }[];
}

export interface Report extends Overview {
  formatVersion: 1;
  chunks: Chunk[];
  replies: ReplyTable[];
  /** Of the images in `replies`. */
  thumbnails: Thumbnails;
  quantization?: Quantization;
  other?: Compared;
}
