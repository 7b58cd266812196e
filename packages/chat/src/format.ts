import type {
  AssistantMessage,
  Effort,
  Json,
  Media,
  Message,
  ResponseFormat,
  Spellings,
  TokenCounts,
  ToolSpec,
} from '@temperkit/core';

export interface Tokenizer {
  /** Encodes text as text: `<|im_end|>` in it does not become the special token, and none is added. */
  encode(text: string): number[];
  /** Encodes a prompt that no template wrote, as Hugging Face does: special tokens are read as such, and BOS may be added. */
  encodeRaw?(text: string): number[];
  /** Spells out special tokens, and skips ids outside the vocabulary, which a padded embedding matrix can give. */
  decode(tokens: ArrayLike<number>): string;
  /** One more than the highest id. */
  readonly vocabularySize: number;
  /** The bytes of every token, for constrained sampling. */
  spellings?(): Spellings;
}

export type ToolChoice = 'auto' | 'required' | 'none';

export type { ResponseFormat };

export interface TurnOptions {
  tools?: readonly ToolSpec[];
  /** Told to the model for the next turn, and not enforced. XTML only. */
  toolChoice?: ToolChoice;
  /** Holds for the next turn. XTML tells it to the model. A strict schema is enforced, under any template. */
  responseFormat?: ResponseFormat;
}

export interface EncodeOptions extends TurnOptions {
  effort?: Effort | null;
}

export interface Prompt {
  tokens: number[];
  /** The images that some of the tokens stand for. */
  media?: Media[];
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
  /** Tokens that the model's own files lack, each with old ones of similar meaning for its embedding to start near. */
  readonly newTokens?: readonly { id: number; like: readonly number[] }[];
  /** Whether a request that names no temperature is to be decoded greedily, as for a model that replies with a label. */
  readonly greedy?: boolean;
  /** What a template writes round thinking. Default `<think>` and `</think>`. */
  readonly thinkTags?: readonly [open: string, close: string];
  /** A space that the template writes before every reply. The model samples it, and it is no part of the message. */
  readonly replyLead?: string;
  /** Equal for two models when every id means the same to both. */
  readonly fingerprint: string;
  /** The same format with further template variables, whose strings stay text. */
  withVariables?(variables: { readonly [name: string]: Json }): ChatFormat;
  /** Everything that the model reads before it writes the next turn. */
  prompt(messages: readonly Message[], options?: EncodeOptions): Prompt;
  /** What the model would sample after `prompt(history)` to write `message`, end token included. */
  reply(history: readonly Message[], message: AssistantMessage, options?: TurnOptions): number[];
  /** One for each token of `reply`: 0 where it must not be learned. A format without this trains them all. */
  replyMask?(history: readonly Message[], message: AssistantMessage, options?: TurnOptions): number[];
  /**
   * The tokens that lead from a sampled reply, through the `added` messages, up to the next turn. `stopped` says that
   * the model wrote its own end token. Undefined when the format would now write the earlier turns differently.
   */
  bridge(turn: {
    history: readonly Message[];
    reply: AssistantMessage;
    stopped: boolean;
    added: readonly Message[];
    /** Those of the next turn. The tools are the same as they were for `reply`. */
    options?: TurnOptions;
  }): number[] | undefined;
  /** Where the images of `messages` lie in a bridge that was written from them. Only a format that reads images has it. */
  locateImages?(bridge: readonly number[], messages: readonly Message[]): Media[];
  /** How much of the unsent end of a growing response is surely text, and no part of a call. `isFirst`: none was sent. */
  textBeforeCalls?(unsent: string, isFirst: boolean): number;
  /** Reads what was sampled after `prompt`, whether or not the turn is finished. No ids make it throw. */
  parse(prompt: readonly number[], sampled: readonly number[], options?: TurnOptions): ParsedReply;
}
