/**
 * Every rewrite of history costs a server its prefix cache, and a recorder a new span. So a strategy waits until the
 * limit is passed and then cuts well below it, instead of trimming a little on every turn.
 */
import { imagesOf, type Message } from '@temperkit/core';
import { fenced } from '../text.ts';
import type { Modules } from './types.ts';

const ELIDED = '[This result was removed to save space.]';
/** What an image counts as: about the text that has as many tokens as one tile. */
const IMAGE_CHARS = 256;

export function sizeOf(messages: readonly Message[]): number {
  let size = 0;
  for (const message of messages) {
    size += message.content.length + IMAGE_CHARS * imagesOf(message).length;
    if (message.role !== 'assistant') continue;
    size += message.reasoning_content?.length ?? 0;
    for (const call of message.tool_calls ?? []) size += call.function.name.length + call.function.arguments.length;
  }
  return size;
}

export const lastTurnStart = (history: readonly Message[]): number =>
  history.findLastIndex(({ role }) => role === 'assistant');

/** The latest whole turns that fit, and at least one. A call is never parted from its result. */
function latestTurns(history: readonly Message[], maxChars: number): Message[] {
  const start = history.findIndex(({ role }, index) => role !== 'tool' && sizeOf(history.slice(index)) <= maxChars);
  return history.slice(start < 0 ? lastTurnStart(history) : start);
}

export const CONTEXT_STRATEGIES = {
  keep: { shorten: ({ history }) => [...history] },
  window: { shorten: ({ history, maxChars }) => latestTurns(history, maxChars / 2) },
  elide: {
    shorten({ history, maxChars }) {
      const unread = lastTurnStart(history);
      const elided = history.map((message, index) =>
        message.role === 'tool' && index < unread && sizeOf([message]) > ELIDED.length
          ? { ...message, content: ELIDED, ...(message.images && { images: [] }) }
          : message,
      );
      return latestTurns(elided, maxChars * 0.75);
    },
  },
  summarize: {
    ask: 'The conversation is about to be cleared, except for the task. Without calling a tool, write what you need to carry on: what is done, what you found out, with exact names and values, and what remains.',
    shorten({ history, maxChars, answer }) {
      if (answer.trim() === '') return latestTurns(history, maxChars / 2);
      return [{ role: 'user', content: `Carry on with the task. Your summary of the work so far:\n${fenced(answer)}` }];
    },
  },
} satisfies Modules['context'];
