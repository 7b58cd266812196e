import type { AssistantMessage, Effort, Message, TokenCounts } from '@temperkit/core';

export interface Tokenizer {
  /** Encodes text as text: `<|im_end|>` in it does not become the special token, and none is added. */
  encode(text: string): number[];
  /** Spells out special tokens, and skips ids outside the vocabulary, which a padded embedding matrix can give. */
  decode(tokens: ArrayLike<number>): string;
  /** One more than the highest id. */
  readonly vocabularySize: number;
}

export interface EncodeOptions {
  effort?: Effort | null;
}

export interface Prompt {
  tokens: number[];
  /** The tokens `[start, end)` that state the effort. Without them, `tokens` is the same prompt with no effort. */
  effortRange?: [start: number, end: number];
}

export interface ParsedReply {
  message: AssistantMessage;
  tokenCounts: TokenCounts;
}

/** How one model writes a conversation as tokens. The recorder and the SFT encoder know nothing else about it. */
export interface ChatFormat {
  readonly tokenizer: Tokenizer;
  /** The ids that end an assistant's turn. */
  readonly stopTokens: readonly number[];
  /** The token that ends a turn under a given template, if the model's own files do not stop at it: it has yet to learn it. */
  readonly unfamiliarEnd?: string;
  /** Equal for two models when every id means the same to both. */
  readonly fingerprint: string;
  /** Everything that the model reads before it writes the next turn. */
  prompt(messages: readonly Message[], options?: EncodeOptions): Prompt;
  /** What the model would sample after `prompt(history)` to write `message`, end token included. */
  reply(history: readonly Message[], message: AssistantMessage): number[];
  /**
   * The tokens that lead from a sampled reply, through the `added` messages, up to the next turn. `stopped` says that
   * the model wrote its own end token. Undefined when the format would now write the earlier turns differently.
   */
  bridge(turn: {
    history: readonly Message[];
    reply: AssistantMessage;
    stopped: boolean;
    added: readonly Message[];
  }): number[] | undefined;
  /** Reads what was sampled after `prompt`, whether or not the turn is finished. */
  parse(prompt: readonly number[], sampled: readonly number[]): ParsedReply;
}
