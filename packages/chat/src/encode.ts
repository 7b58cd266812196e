import { commonPrefixLength, type Message } from '@temperkit/core';
import type { ChatFormat, EncodeOptions, Prompt } from './format.ts';

export interface TrainingSpan extends Prompt {
  /** One a token: 1 where it is trained, which is in an assistant's turn, end token included. */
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
 * Nor is a turn with `weight: 0`, which is only context.
 * `toolChoice` and `responseFormat` hold for the last assistant turn.
 */
export function encodeConversation(
  format: ChatFormat,
  messages: readonly Message[],
  options: EncodeOptions = {},
): TrainingSpan[] {
  const spans: TrainingSpan[] = [];
  const lastTurn = messages.findLastIndex(({ role }) => role === 'assistant');
  for (const [index, message] of messages.entries()) {
    if (message.role !== 'assistant' || message.weight === 0 || index === 0) continue;
    const history = messages.slice(0, index);
    const inForce = index === lastTurn ? options : { effort: options.effort, tools: options.tools };
    const prompt = format.prompt(history, inForce);
    const reply = format.reply(history, message, inForce);
    const trained = format.replyMask?.(history, message, inForce) ?? reply.map(() => 1);
    const last = spans.at(-1);
    const extended = last && commonPrefixLength(last.tokens, prompt.tokens) === last.tokens.length ? spans.pop() : null;
    spans.push({
      ...prompt,
      tokens: [...prompt.tokens, ...reply],
      mask: [...prompt.tokens.map((_, position) => extended?.mask[position] ?? 0), ...trained],
    });
  }
  return spans;
}
