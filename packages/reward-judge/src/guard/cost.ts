import type { ChatRequest } from '@temperkit/core';

export interface Tokens {
  inputTokens: number;
  outputTokens: number;
}

/** For a million tokens, in any currency. */
export interface Prices {
  input: number;
  output: number;
}

export interface Estimate extends Tokens {
  calls: number;
}

/** About right for English under today's tokenizers. */
const BYTES_A_TOKEN = 4;
/** Room for a chat template's own text, such as a default system message. */
const TEMPLATE_TOKENS = 256;

type Prompt = Pick<ChatRequest, 'messages' | 'tools' | 'responseFormat'>;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export const likelyTokens = (value: unknown): number => Math.ceil(bytesOf(value) / BYTES_A_TOKEN);

/** No tokenizer makes more than one token of a byte. */
export const mostInputTokens = ({ messages, tools, responseFormat }: Prompt): number =>
  bytesOf([messages, tools, responseFormat].filter(Boolean)) + TEMPLATE_TOKENS;

export function costOf({ inputTokens, outputTokens }: Tokens, prices: Prices): number {
  return (inputTokens * prices.input + outputTokens * prices.output) / 1e6;
}

export function sumEstimates(estimates: readonly Estimate[]): Estimate {
  const total = (field: keyof Estimate): number => estimates.reduce((sum, estimate) => sum + estimate[field], 0);
  return { calls: total('calls'), inputTokens: total('inputTokens'), outputTokens: total('outputTokens') };
}

export function estimateOf(calls: readonly (Prompt & { outputTokens: number })[]): Estimate {
  return sumEstimates(
    calls.map(({ messages, outputTokens }) => ({ calls: 1, inputTokens: likelyTokens(messages), outputTokens })),
  );
}
