import { at, type ToolCall, type ToolSpec } from '@temperkit/core';
import type { ParsedReply } from '../format.ts';
import { createStreamDecoder } from '../stream.ts';
import { parseReply, splitThinking, THINK_CLOSE, THINK_OPEN, thinkingAfterTokens } from '../thinking.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import { isWrittenId, toolCall } from '../tool-calls.ts';
import { type Call, type Convention, placesInText } from './convention.ts';

export interface CallReader {
  tokenizer: MarkupTokenizer;
  stopTokens: readonly number[];
  replyLead?: string;
  convention: Convention;
  /** The template writes a call's id beside its result, so the one that the model gave it is kept. */
  writesIds: boolean;
}

/** How much of a response that is still growing is surely text. */
export function textBeforeCalls({ start, gap }: Convention, response: string, isFirst: boolean): number {
  const text = response.slice(0, start(response, isFirst));
  return (gap ? text.replace(gap, '') : text).length;
}

/**
 * Reads a turn that may hold calls. Where their tags are tokens, only those tokens are tags.
 * A call inside the thinking is thinking, and one that names no tool is text.
 */
export function parseReplyWithCalls(
  { tokenizer, stopTokens, replyLead, convention, writesIds }: CallReader,
  prompt: readonly number[],
  sampled: readonly number[],
  tools: readonly ToolSpec[],
): ParsedReply {
  const decoder = createStreamDecoder({ tokenizer, stopTokens, replyLead });
  let text = '';
  const spans = sampled.map((token) => {
    const start = text.length;
    text += decoder.push(token);
    return { token, start, end: text.length };
  });
  text += decoder.flush();

  const state = thinkingAfterTokens(tokenizer, prompt);
  const close = text.indexOf(THINK_CLOSE);
  const opened = state === 'open' || text.trimStart().startsWith(THINK_OPEN);
  const from = !opened ? 0 : close < 0 ? text.length : close + THINK_CLOSE.length;
  const placesOf = (tag: string): number[] => {
    const id = tokenizer.toolTagId(tag);
    if (id === undefined) return placesInText(text.slice(from), tag);
    return spans.flatMap(({ token, end }) => (token === id && end > from ? [end - tag.length - from] : []));
  };
  const blocks = convention
    .read({ text: text.slice(from), placesOf }, tools)
    .map(({ start, end, calls }) => ({ start: from + start, end: from + end, calls }));
  if (blocks.length === 0) return parseReply({ tokenizer, stopTokens, replyLead }, prompt, sampled);

  const first = at(blocks, 0).start;
  const before = text.slice(0, first);
  const head = splitThinking(convention.gap ? before.replace(convention.gap, '') : before, state);
  const between = blocks.map(({ end }, index) => text.slice(end, blocks[index + 1]?.start).trim());
  const content = [head.content, ...between].filter((part) => part !== '').join('\n');

  // As without tools, a turn that never closes its thinking has no response tokens.
  const unclosed = state === 'closed' ? 0 : Number.POSITIVE_INFINITY;
  const thinkingEnd = close >= 0 && close < first ? close + THINK_CLOSE.length : unclosed;
  const tokenCounts = { thinking: 0, response: 0, toolArguments: 0 };
  for (const { start } of spans) {
    if (blocks.some((block) => block.start <= start && start < block.end)) tokenCounts.toolArguments++;
    else tokenCounts[start < thinkingEnd ? 'thinking' : 'response']++;
  }
  const named = ({ name, arguments: written, id }: Call, index: number): ToolCall => ({
    ...toolCall(index + 1, name, written),
    ...(writesIds && id !== undefined && isWrittenId(id) && { id }),
  });
  return { message: { ...head, content, tool_calls: blocks.flatMap(({ calls }) => calls).map(named) }, tokenCounts };
}
