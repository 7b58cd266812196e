/** Parts a turn into thinking and response while it is being sampled, under any format. */
import type { AssistantMessage } from '@temperkit/core';
import { startOfTag } from './conventions/convention.ts';
import type { ChatFormat, TurnOptions } from './format.ts';
import { createStreamDecoder } from './stream.ts';
import { THINK_CLOSE, THINK_OPEN, thinkingAfterTokens, withPlainTags } from './thinking.ts';
import { strictSchema } from './turn-options.ts';
import { isXtml, type XtmlFormat } from './xtml/format.ts';
import { createXtmlParser } from './xtml/parser.ts';
import type { XtmlEvent } from './xtml/reader.ts';

export interface ReplyDelta {
  type: 'thinking' | 'response';
  text: string;
}

export interface ReplyReader {
  /** The text that this token makes certain, perhaps none. Calls are never part of it. */
  push(token: number): ReplyDelta[];
  /** Returns what was held back. `message` is what the format parsed the whole turn as. */
  finish(message: AssistantMessage): ReplyDelta[];
}

function xtmlReader(format: XtmlFormat): ReplyReader {
  const parser = createXtmlParser(format);
  const textOf = (events: XtmlEvent[]): ReplyDelta[] => events.filter((event) => event.type !== 'call');
  return { push: (token) => textOf(parser.push(token)), finish: () => textOf(parser.finish().events) };
}

function templateReader(format: ChatFormat, prompt: readonly number[], options: TurnOptions): ReplyReader {
  const tokenizer = withPlainTags(format.tokenizer, format.thinkTags);
  const decoder = createStreamDecoder({ ...format, tokenizer });
  const mayCall = Boolean(options.tools?.length) && !strictSchema(options);
  const isOpened = thinkingAfterTokens(tokenizer, prompt) === 'open';
  let channel: ReplyDelta['type'] | undefined;
  let held = '';
  let trimsStart = false;
  const sent = { thinking: '', response: '' };

  const send = (type: ReplyDelta['type'], length: number): ReplyDelta[] => {
    const text = held.slice(0, length);
    held = held.slice(length);
    sent[type] += text;
    trimsStart &&= text === '';
    return text ? [{ type, text }] : [];
  };
  const enter = (type: ReplyDelta['type'], tag: string): void => {
    const rest = held.trimStart();
    [channel, held, trimsStart] = [type, rest.startsWith(tag) ? rest.slice(tag.length) : rest, true];
  };

  function drain(isLast: boolean): ReplyDelta[] {
    if (channel === undefined) {
      const opening = held.trimStart();
      if (isOpened || opening.startsWith(THINK_OPEN) || THINK_OPEN.startsWith(opening)) {
        if (!isLast && THINK_OPEN.startsWith(opening)) return [];
        if (isOpened || opening.startsWith(THINK_OPEN)) enter('thinking', THINK_OPEN);
      }
      channel ??= 'response';
    }
    if (trimsStart) held = held.trimStart();
    if (channel === 'response') {
      const certain = mayCall ? format.textBeforeCalls?.(held, sent.response === '') : undefined;
      return send('response', certain ?? held.length);
    }
    const isClosed = held.includes(THINK_CLOSE);
    const end = isLast && !isClosed ? held.length : startOfTag(held, THINK_CLOSE);
    const thought = send('thinking', held.slice(0, end).trimEnd().length);
    if (!isClosed) return thought;
    enter('response', THINK_CLOSE);
    return [...thought, ...drain(isLast)];
  }

  return {
    push(token) {
      held += decoder.push(token);
      return drain(false);
    },
    finish({ content, tool_calls: calls }) {
      held += decoder.flush();
      const last = drain(true);
      if (channel !== 'response') return last;
      // From the first tag on, only the whole turn tells calls from text.
      if (calls) held = content.startsWith(sent.response) ? content.slice(sent.response.length) : '';
      return [...last, ...send('response', held.length)];
    },
  };
}

/**
 * The deltas add up to the parsed message's thinking and content, with one exception. Under a model's own template, text
 * before a `</think>` that nothing opened has already gone out as response, and the tag follows it.
 */
export function createReplyReader(
  format: ChatFormat,
  prompt: readonly number[],
  options: TurnOptions = {},
): ReplyReader {
  return isXtml(format) ? xtmlReader(format) : templateReader(format, prompt, options);
}
