import type { AssistantMessage } from '@temperkit/core';
import type { ChatFormat, ParsedReply, Tokenizer } from './format.ts';
import { withoutLead } from './stream.ts';

export const THINK_OPEN = '<think>';
export const THINK_CLOSE = '</think>';

export type ThinkTags = readonly [open: string, close: string];
const BRACKETS: ThinkTags = ['[THINK]', '[/THINK]'];

/** The tags round a template's thinking. Mistral's have brackets. */
export const thinkTagsOf = (source: string): ThinkTags =>
  source.includes(BRACKETS[1]) ? BRACKETS : [THINK_OPEN, THINK_CLOSE];

/** The tokenizer, decoding those tags as `<think>` and `</think>`, which is how they are looked for. */
export const withPlainTags = <T extends Tokenizer>(
  tokenizer: T,
  [open, close]: ThinkTags = [THINK_OPEN, THINK_CLOSE],
): T =>
  close === THINK_CLOSE
    ? tokenizer
    : {
        ...tokenizer,
        decode: (tokens) => tokenizer.decode(tokens).replaceAll(open, THINK_OPEN).replaceAll(close, THINK_CLOSE),
      };

/** Enough tokens to hold a tag and the blank line after it, at one token a byte. */
const PROMPT_END_TOKENS = 16;

/** A template may open the thinking for the model, or write it whole and empty to switch it off. */
export type ThinkingState = 'unopened' | 'open' | 'closed';

export function thinkingAfter(prompt: string): ThinkingState {
  const text = prompt.trimEnd();
  if (text.endsWith(THINK_OPEN)) return 'open';
  return text.endsWith(THINK_CLOSE) ? 'closed' : 'unopened';
}

export function thinkingAfterTokens(tokenizer: Tokenizer, prompt: readonly number[]): ThinkingState {
  return thinkingAfter(tokenizer.decode(prompt.slice(-PROMPT_END_TOKENS)));
}

/** Parts a turn's text into thinking and reply. Thinking that was never closed leaves no reply. */
export function splitThinking(text: string, state: ThinkingState): AssistantMessage {
  const close = text.indexOf(THINK_CLOSE);
  const before = (close < 0 ? text : text.slice(0, close)).trim();
  const opened = before.startsWith(THINK_OPEN);
  if (close < 0 && !opened && state !== 'open') return { role: 'assistant', content: text };
  return {
    role: 'assistant',
    content: close < 0 ? '' : text.slice(close + THINK_CLOSE.length).trimStart(),
    reasoning_content: opened ? before.slice(THINK_OPEN.length).trimStart() : before,
  };
}

/** Moves empty tags that open a reply to `reasoning_content`, for a format that would write its own beside them. */
export function liftEmptyThinking(reply: AssistantMessage): AssistantMessage {
  const [tags] = /^\s*<think>\s*<\/think>\s*/.exec(reply.content) ?? [];
  if (tags === undefined) return reply;
  return { ...reply, content: reply.content.slice(tags.length), reasoning_content: reply.reasoning_content ?? '' };
}

/**
 * Every token up to the end of the first closing tag is thinking, and with no closing tag all of them are:
 * otherwise a model under a budget would learn to think outside the tags.
 */
export function parseReply(
  { tokenizer, stopTokens, replyLead }: Pick<ChatFormat, 'tokenizer' | 'stopTokens' | 'replyLead'>,
  prompt: readonly number[],
  sampled: readonly number[],
): ParsedReply {
  const state = thinkingAfterTokens(tokenizer, prompt);
  const text = tokenizer.decode(stopTokens.includes(sampled.at(-1) ?? -1) ? sampled.slice(0, -1) : sampled);
  let thinking = state === 'closed' ? 0 : sampled.length;
  if (text.includes(THINK_CLOSE)) {
    // As plain text the tag spans several tokens, so bisect for the shortest prefix that holds it.
    let tooFew = 0;
    thinking = sampled.length;
    while (thinking - tooFew > 1) {
      const middle = (tooFew + thinking) >> 1;
      if (tokenizer.decode(sampled.slice(0, middle)).includes(THINK_CLOSE)) thinking = middle;
      else tooFew = middle;
    }
  }
  return {
    message: splitThinking(withoutLead(text, replyLead), state),
    tokenCounts: { thinking, response: sampled.length - thinking, toolArguments: 0 },
  };
}

/** For a reply that was held to a schema. Only empty thinking comes before it, and a tag inside a string is text. */
export function parseJsonReply(
  { tokenizer, stopTokens }: Pick<ChatFormat, 'tokenizer' | 'stopTokens'>,
  sampled: readonly number[],
): ParsedReply {
  const text = tokenizer.decode(stopTokens.includes(sampled.at(-1) ?? -1) ? sampled.slice(0, -1) : sampled);
  return {
    message: { role: 'assistant', content: text.replace(/^(?:\s|<\/?think>)*/, '') },
    tokenCounts: { thinking: 0, response: sampled.length, toolArguments: 0 },
  };
}
