import { type AssistantMessage, at, InputError, type Message } from '@temperkit/core';
import type { ChatFormat, EncodeOptions, Tokenizer } from '../format.ts';
import { refuseImages } from '../images.ts';
import { memoize } from '../memo.ts';
import { type Segment, XTML_MARKERS, type XtmlMarkerIds } from './elements.ts';
import { createXtmlParser } from './parser.ts';
import { type Layout, layOut } from './render.ts';

export interface XtmlFormat extends ChatFormat {
  readonly markers: XtmlMarkerIds;
  readonly thinking: boolean;
}

export const isXtml = (format: ChatFormat): format is XtmlFormat => 'markers' in format;

export function createXtmlFormat(
  tokenizer: Tokenizer & { fingerprint: string },
  markers: XtmlMarkerIds,
  thinking: boolean,
): XtmlFormat {
  const markerIds = new Map<string, number[]>(
    Object.entries(XTML_MARKERS).map(([name, text]) => [text, [markers[name as keyof XtmlMarkerIds]]]),
  );
  // Every prompt of a conversation, and of a group, repeats the same segments.
  const encodeText = memoize((text) => tokenizer.encode(text));
  const idsOf = ({ text, special }: Segment): number[] => (special && markerIds.get(text)) || encodeText(text);
  const encode = (parts: readonly Segment[][]): number[] => parts.flat().flatMap(idsOf);

  const layOutTurn = (messages: readonly Message[], options: EncodeOptions = {}): Layout => {
    if (messages.length === 0) throw new InputError('"messages" is empty. A prompt needs at least one message.');
    refuseImages(messages, 'XTML');
    const { tools, effort, toolChoice: tool_choice, responseFormat: response_format } = options;
    const layout = layOut({ messages, tools, thinking, thinking_effort: effort, tool_choice, response_format });
    const lost = layout.messages.findIndex((segments) => segments.length === 0);
    if (lost < 0) return layout;
    throw new InputError(
      `messages[${lost}] has the role "${at(messages, lost).role}", which XTML leaves out. ` +
        'Use system, user, assistant or tool.',
    );
  };

  /** The prompt has opened the message, without a name, and its first channel. */
  const sampledPart = (message: AssistantMessage): Segment[] => {
    const { messages, opening } = layOutTurn([{ ...message, name: undefined }]);
    return at(messages, 0).slice(opening.length);
  };

  return {
    tokenizer,
    markers,
    thinking,
    stopTokens: [markers.endOfMessage],
    fingerprint: tokenizer.fingerprint,
    withVariables: ({ thinking: wanted }) =>
      createXtmlFormat(tokenizer, markers, typeof wanted === 'boolean' ? wanted : thinking),

    prompt(messages, options) {
      const layout = layOutTurn(messages, options);
      const [tools, effort] = [encode([layout.tools]), encode([layout.effort])];
      const tokens = [...tools, ...effort, ...encode([...layout.messages, layout.options, layout.opening])];
      return effort.length > 0 ? { tokens, effortRange: [tools.length, tools.length + effort.length] } : { tokens };
    },

    reply: (_history, message) => encode([sampledPart(message)]),

    replyMask: (_history, message) =>
      sampledPart(message).flatMap((segment) => idsOf(segment).map(() => (segment.masked ? 0 : 1))),

    bridge({ history, reply, stopped, added, options }) {
      // A turn that was cut off may end inside a tag, which no continuation closes properly.
      if (!stopped) return undefined;
      const layout = layOutTurn([...history, reply, ...added], options);
      return encode([...layout.messages.slice(history.length + 1), layout.options, layout.opening]);
    },

    parse(_prompt, sampled) {
      const parser = createXtmlParser({ tokenizer, markers, thinking });
      for (const token of sampled) parser.push(token);
      const { message, tokenCounts } = parser.finish();
      return { message, tokenCounts };
    },
  };
}
