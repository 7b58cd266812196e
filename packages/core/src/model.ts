import type { DraftCounts } from './draft.ts';
import type { Media } from './images.ts';
import type { JsonSchema } from './messages.ts';
import type { Row } from './row.ts';

/** Token `id` spells `bytes` from `offsets[id]` to `offsets[id + 1]`. A control token spells nothing. */
export interface Spellings {
  bytes: Uint8Array;
  offsets: Uint32Array;
}

/** Makes the output `opening`, then JSON that fits `schema`, then `closing`, all within the request's `maxTokens`. */
export interface Constraint {
  schema: JsonSchema;
  /** Ignores the keywords that cannot be enforced. By default they are refused. */
  lenient?: boolean;
  /** Text between the JSON and `closing`. One token may end the JSON and begin this. */
  suffix?: string;
  spellings: Spellings;
  /** The length of the first request's prompt. Keep it when continuing. */
  start: number;
  opening?: readonly number[];
  /** Its last token, and no other, is one of the request's `stop`. */
  closing: readonly number[];
}

export interface SampleRequest {
  prompt: ArrayLike<number>;
  /** The images that some of the tokens stand for. A model that cannot read them must refuse. */
  media?: readonly Media[];
  maxTokens: number;
  /**
   * The draw for a token depends on this and on the token's position in prompt plus output, and on nothing else,
   * unless the model was opened with the draft rule `resample`.
   */
  seed: number;
  /** Default 1. At 0 the likeliest token is taken. */
  temperature?: number;
  /** Default 1. */
  topP?: number;
  /** Only this many of the likeliest tokens can be drawn, and `topP` is a share of theirs. By default all. */
  topK?: number;
  /** Ids that end the sample. The one that ends it is part of the output. */
  stop?: readonly number[];
  /** A sampler that cannot enforce it must refuse the request. */
  constraint?: Constraint;
  /** Aborting resolves the call with the tokens so far, perhaps none. To continue, send prompt plus output. */
  signal?: AbortSignal;
  onToken?: (token: number) => void;
  /**
   * Lets the request's cache outlast updates, and lets it continue a whole cache that weights of this version or later
   * computed. Its log-probabilities then differ a little from the trainer's. Give the version under which the attempt
   * began, so that a new one reads nothing older. A runtime may ignore it.
   */
  keepCacheSince?: number;
}

export interface Sample {
  tokens: number[];
  /**
   * At the request's temperature (at 1 when greedy), over the whole vocabulary, as `score` returns them: neither `topP`,
   * `topK` nor a constraint renormalises them.
   */
  logprobs: number[];
  /** The version of the weights that sampled each token. */
  versions: number[];
  /** `context`: the model's context window is full. */
  stopReason: 'stop' | 'length' | 'context' | 'aborted';
  /** Present if a draft head proposed any tokens. */
  drafts?: DraftCounts;
}

/** How busy a sampler is now, and what its caches have saved since it was opened. */
export interface SamplerStatus {
  /** Requests in the batch. */
  running: number;
  /** Requests that wait to join it. */
  queued: number;
  /** The share of the cache's memory that the running ones need. */
  cacheUse: number;
  /** The tokens that requests brought to the batch. */
  promptTokens: number;
  /** Those of them that were found in a cache. */
  reusedTokens: number;
  /** Of the reused: fetched from host memory, fetched from disk, and computed by older weights. */
  hostTokens: number;
  diskTokens: number;
  keptTokens: number;
  /** Caches that could not be written to disk or read back. */
  diskFailures: number;
}

export interface Sampler {
  /** Concurrent calls are batched, and those that share a prefix compute it once. */
  sample(request: SampleRequest): Promise<Sample>;
  /** Cheap enough to ask every few milliseconds. */
  status?(): SamplerStatus;
}

export interface ScoreRequest {
  tokens: ArrayLike<number>;
  media?: readonly Media[];
  /** Which tokens to score, each 1 or more. By default every token after the first. */
  positions?: ArrayLike<number>;
  /** Default 1. */
  temperature?: number;
}

export interface LikeliestRequest extends ScoreRequest {
  /** The most tokens at a position. */
  count: number;
  /** Less likely ones are left out. */
  minProbability: number;
}

export interface Likeliest {
  /** As `score` returns them. */
  logprobs: Float32Array;
  /** For each position, the likeliest first. */
  top: { token: number; logprob: number }[][];
}

export const OPTIMIZERS = ['adamw', 'muon'] as const;
export type OptimizerName = (typeof OPTIMIZERS)[number];

/** The optimiser's settings for one step. A schedule is the caller passing another `learningRate`. */
export interface StepOptions {
  /**
   * Default `adamw`. `muon` steps the matrices of the layers, and leaves the rest to AdamW at the same learning rate.
   * Every step on one optimiser's state must name the same.
   */
  optimizer?: OptimizerName;
  /** Muon's. Default 0.95. */
  momentum?: number;
  /** Default 1e-5. */
  learningRate?: number;
  /** Default [0.9, 0.95]. */
  betas?: readonly [number, number];
  /** Default 1e-8. */
  epsilon?: number;
  /** Default 0. Applies to matrices, not to norms and biases. */
  weightDecay?: number;
  /** The gradient is scaled down to this norm. Default 1. */
  maxGradNorm?: number;
}

export interface StepResult {
  /** The version that `sample` now serves. */
  version: number;
  /** The trained tokens accumulated since the last step, by which the sums were divided. */
  tokens: number;
  /** Before clipping. */
  gradNorm: number;
  /** Set when the gradient was dropped, leaving weights and version as they were. */
  skipped?: 'empty' | 'non-finite';
  /** The share of inference weights that changed. A small step leaves most 16-bit values as they were. */
  changedShare?: number;
  /** Under `balanceExperts`, the tokens that the busiest expert of any layer took, as a multiple of an even share. */
  expertLoad?: number;
}

/** Where a runtime saved weights and optimiser state. Plain JSON. */
export interface CheckpointRef {
  /** A folder, or a remote runtime's URI. */
  location: string;
  version: number;
}

export interface Learner {
  /** Adds the rows' gradients to the next step. Returns each row's log-probabilities, one a trained token. */
  accumulate(rows: readonly Row[]): Promise<{ logprobs: Float32Array }[]>;
  /** Applies the accumulated gradient. Resolves once `sample` serves the new version. */
  step(options?: StepOptions): Promise<StepResult>;
  /**
   * Saves into a new `directory`, whole or not at all; a remote runtime takes it as a name only.
   * With `optimizer: false` the checkpoint is a third of the size, and training from it starts a fresh optimiser.
   */
  save(options?: { directory?: string; optimizer?: boolean }): Promise<CheckpointRef>;
}

export interface Model extends Sampler {
  /** Counts the steps that made these weights. The base model is version 0. */
  readonly version: number;
  /** Present when the model was opened with `train`. */
  readonly learner?: Learner;
  /** The log-probability of the token at each position, given those before it. */
  score(request: ScoreRequest): Promise<Float32Array>;
  /** Scores, and also names the tokens that the model expects most at each position. */
  likeliest?(request: LikeliestRequest): Promise<Likeliest>;
  close(): Promise<void>;
}
