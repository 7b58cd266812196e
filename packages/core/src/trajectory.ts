import type { Media } from './images.ts';
import type { Effort, Json, Message } from './messages.ts';

/** Why an attempt ended. */
export const STOP_REASONS = ['stop', 'length', 'context', 'turns', 'error'] as const;
export type StopReason = (typeof STOP_REASONS)[number];

/** A run of token ids in which each was conditioned on exactly those before it. */
export interface Span {
  tokens: number[];
  /** The images that some of the tokens stand for. */
  media?: Media[];
  /** One a token: 1 where the model sampled it, 0 for prompts, framing and tool output. */
  mask: number[];
  /** One a sampled token: its log-probability under the sampler. */
  logprobs: number[];
  /** One a sampled token: the version of the weights that sampled it. */
  versions: number[];
  /** The tokens `[start, end)` that state the effort. A teacher scores the span with them cut out. */
  effortRange?: [start: number, end: number];
}

/** Sampled tokens by channel. They add up to all sampled tokens. */
export interface TokenCounts {
  thinking: number;
  response: number;
  toolArguments: number;
}

/** One finished attempt, as plain JSON. Rewritten history, or a subagent, starts a new span. */
export interface Trajectory {
  spans: Span[];
  /** The whole conversation, prompt included. */
  messages: Message[];
  tokenCounts: TokenCounts;
  stopReason: StopReason;
  effort: Effort | null;
  /** The last snapshot of the attempt's `World`, if it had one. Graders read this, and never the agent's claims. */
  world?: Json;
}
