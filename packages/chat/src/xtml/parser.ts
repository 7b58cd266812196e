import type { ParsedReply, Tokenizer } from '../format.ts';
import { createStreamDecoder } from '../stream.ts';
import type { Piece } from './arguments.ts';
import { readTag, XTML_MARKERS, type XtmlMarkerIds } from './elements.ts';
import { createTurnReader, type XtmlEvent } from './reader.ts';

export interface XtmlParser {
  /** The events that this token completes, perhaps none. */
  push(token: number): XtmlEvent[];
  /** Ends the turn, finished or not. `events` holds whatever was held back. */
  finish(): ParsedReply & { events: XtmlEvent[] };
}

export interface XtmlParserOptions {
  tokenizer: Tokenizer;
  markers: XtmlMarkerIds;
  /** Whether the prompt left the model in the think channel, not the response channel. */
  thinking: boolean;
}

/** Reads one assistant turn from its ids as they are sampled. Only ids are markers, never text. Any ids will do. */
export function createXtmlParser({ tokenizer, markers, thinking }: XtmlParserOptions): XtmlParser {
  const decoder = createStreamDecoder({ tokenizer, stopTokens: [] });
  const reader = createTurnReader(thinking);
  const tokenCounts = { thinking: 0, response: 0, toolArguments: 0 };
  let uncounted = 0;
  let pending: { closes: boolean; text: string } | undefined;

  const emit = (piece: Piece): void => {
    tokenCounts[reader.read(piece)] += uncounted;
    uncounted = 0;
  };
  const addText = (text: string): void => {
    if (pending) pending.text += text;
    else emit({ text });
  };
  const endTag = (separator: string): void => {
    const start = pending ? XTML_MARKERS[pending.closes ? 'close' : 'open'] + pending.text : '';
    const tag = pending && separator ? readTag(pending.text, pending.closes) : undefined;
    pending = undefined;
    if (start || separator) emit({ text: start + separator, tag: tag ?? null });
  };
  const interrupt = (): void => {
    addText(decoder.flush());
    endTag('');
  };

  return {
    push(token) {
      if (token === markers.separator) {
        addText(decoder.flush());
        uncounted++;
        endTag(XTML_MARKERS.separator);
      } else if (token === markers.open || token === markers.close) {
        interrupt();
        uncounted++;
        pending = { closes: token === markers.close, text: '' };
      } else if (token === markers.endOfMessage) {
        interrupt();
        uncounted++;
        emit({ text: '' });
      } else {
        uncounted++;
        addText(decoder.push(token));
      }
      return reader.drain();
    },
    finish() {
      interrupt();
      const message = reader.end();
      return { message, tokenCounts: { ...tokenCounts }, events: reader.drain() };
    },
  };
}
