import type { AssistantMessage, TokenCounts, ToolCall } from '@temperkit/core';
import { toolCall } from '../tool-calls.ts';
import { type Piece, readArguments } from './arguments.ts';

/** Text comes as soon as its characters are whole, and a call once it has ended. */
export type XtmlEvent = { type: 'thinking' | 'response'; text: string } | { type: 'call'; call: ToolCall };

type Channel = keyof TokenCounts;

/** Where each tag leads, outside thinking and calls. What falls between channels is taken as response. */
const MOVES: ReadonlyMap<string, Channel> = new Map([
  ['think', 'thinking'],
  ['response', 'response'],
  ['/response', 'response'],
  ['tools', 'toolArguments'],
  ['/tools', 'response'],
  ['/message', 'response'],
]);
const INTERRUPTS_CALL = ['call', '/tools', '/message'];

export interface TurnReader {
  /** Takes the next piece, and says which channel its tokens count for. */
  read(piece: Piece): Channel;
  /** The events since this was last called. */
  drain(): XtmlEvent[];
  end(): AssistantMessage;
}

/** The grammar of an assistant's turn. A tag that is out of place is kept as text, so nothing sampled is lost. */
export function createTurnReader(thinking: boolean): TurnReader {
  let channel: Channel = thinking ? 'thinking' : 'response';
  let open: { name: string; opening: string; body: Piece[] } | undefined;
  const texts = { thinking: '', response: '' };
  const calls: ToolCall[] = [];
  const events: XtmlEvent[] = [];

  const write = (text: string): void => {
    const type = channel === 'thinking' ? 'thinking' : 'response';
    texts[type] += text;
    if (text !== '') events.push({ type, text });
  };

  const endCall = (closed: boolean): void => {
    if (!open) return;
    const { name, opening, body } = open;
    open = undefined;
    // A call that was cut short may lack arguments, so it must not pass for a whole one.
    const raw = body.map(({ text }) => text).join('');
    if (!closed && raw.trim() === '') {
      write(opening + raw);
      return;
    }
    const call = toolCall(calls.length + 1, name, (closed ? readArguments(body) : undefined) ?? raw);
    calls.push(call);
    events.push({ type: 'call', call });
  };

  const read = (piece: Piece): Channel => {
    const { text, tag } = piece;
    const name = tag?.name ?? '';
    if (channel === 'thinking') {
      if (name === '/think') channel = 'response';
      else write(text);
      return 'thinking';
    }
    if (open && !INTERRUPTS_CALL.includes(name)) {
      if (name === '/call') endCall(true);
      else open.body.push(piece);
      return 'toolArguments';
    }
    endCall(false);
    const tool = name === 'call' ? tag?.attributes.get('tool') : undefined;
    if (tool !== undefined) {
      open = { name: tool, opening: text, body: [] };
      return 'toolArguments';
    }
    const next = MOVES.get(name);
    if (next) channel = next;
    else write(text);
    return name === '/tools' ? 'toolArguments' : channel;
  };

  return {
    read,
    drain: () => events.splice(0),
    end() {
      endCall(false);
      return {
        role: 'assistant',
        content: texts.response,
        ...(texts.thinking !== '' && { reasoning_content: texts.thinking }),
        ...(calls.length > 0 && { tool_calls: calls }),
      };
    },
  };
}
