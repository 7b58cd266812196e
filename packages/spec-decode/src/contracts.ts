/** What the loop needs from a target and from a draft. Any method may be synchronous. */
import type { Random } from '@temperkit/core';
import type { SamplingSettings } from './distribution.ts';

export type Awaitable<T> = T | Promise<T>;

export interface ModelIdentity {
  /** For error messages. */
  readonly name: string;
  readonly vocabularySize: number;
  /** Identifies the weights, as `ModelInfo.fingerprint` does. */
  readonly fingerprint?: string;
}

/** One request's cache. */
export interface Sequence {
  /** How many tokens it holds. */
  readonly length: number;
  /** Appends tokens in one forward pass. Returns the logits after each of the last `rows`, valid till the next call. */
  extend(tokens: readonly number[], rows: number): Awaitable<readonly ArrayLike<number>[]>;
  /** Forgets every token from `length` on. */
  truncate(length: number): Awaitable<void>;
  close?(): Awaitable<void>;
}

export interface CausalModel<S extends Sequence = Sequence> extends ModelIdentity {
  readonly contextLength?: number;
  /** Of the weights. Default 0. */
  readonly version?: number;
  /** A sequence that is empty, or holds some of the prompt already from a prefix cache. */
  open(prompt: readonly number[]): Awaitable<S>;
}

export interface DraftRequest extends Required<SamplingSettings> {
  /** The prompt and all that was emitted. A draft rolls back whatever it holds that differs. The array grows later. */
  tokens: readonly number[];
  /** At most this many tokens are wanted: 1 or more. Fewer, or none, will do. */
  count: number;
  random: Random;
}

export interface Proposal {
  /** In the target's ids. */
  tokens: readonly number[];
  /**
   * For each token, the probabilities that it was drawn from, over the target's vocabulary. Without them any tokens are
   * still verified losslessly, but a sampled draft is accepted less often.
   */
  rows?: readonly ArrayLike<number>[];
}

/** One request's draft. */
export interface Draft {
  propose(request: DraftRequest): Awaitable<Proposal>;
  close?(): Awaitable<void>;
}

export interface Drafter<S extends Sequence = Sequence> {
  /** For error messages. */
  readonly name: string;
  /** A target that differs in vocabulary size or in fingerprint is refused. */
  readonly madeFor?: Partial<ModelIdentity>;
  /**
   * Is handed the target's own sequence, so that a head such as EAGLE-3 can read inner features from it. Whenever
   * `propose` is called, that sequence holds all of the request's tokens but the last.
   */
  open(target: S): Awaitable<Draft>;
}
