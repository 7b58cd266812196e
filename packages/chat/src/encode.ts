import { commonPrefixLength, type Message } from '@temperkit/core';
import type { ChatFormat, EncodeOptions, Prompt } from './format.ts';

export interface TrainingSpan extends Prompt {
  /** One a token: 1 where it belongs to an assistant's turn, end token included. */
  mask: number[];
}

/** The ids that the model reads before it writes the next turn. */
export function encodePrompt(format: ChatFormat, messages: readonly Message[], options: EncodeOptions = {}): Prompt {
  return format.prompt(messages, options);
}

/**
 * The SFT spans of a conversation: each assistant turn is trained once, after the prompt that it would be sampled from.
 *
 * Turns share a span while each prompt extends the one before. A template that strips earlier thinking breaks that
 * chain, and the next turn starts a new span. A greeting that opens the conversation answers nothing, so is not trained.
 */
export function encodeConversation(
  format: ChatFormat,
  messages: readonly Message[],
  options: EncodeOptions = {},
): TrainingSpan[] {
  const spans: TrainingSpan[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'assistant' || index === 0) continue;
    const history = messages.slice(0, index);
    const prompt = format.prompt(history, options);
    const reply = format.reply(history, message);
    const last = spans.at(-1);
    const extended = last && commonPrefixLength(last.tokens, prompt.tokens) === last.tokens.length ? spans.pop() : null;
    spans.push({
      ...prompt,
      tokens: [...prompt.tokens, ...reply],
      mask: [...prompt.tokens.map((_, position) => extended?.mask[position] ?? 0), ...reply.map(() => 1)],
    });
  }
  return spans;
}
