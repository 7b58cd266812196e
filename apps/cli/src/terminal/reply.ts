import {
  type ChatFormat,
  createStreamDecoder,
  createXtmlParser,
  isXtml,
  type StreamDecoder,
  type XtmlEvent,
} from '@temperkit/chat';

const textOf = (event: XtmlEvent): string =>
  event.type === 'call' ? `${event.call.function.name}(${event.call.function.arguments})` : event.text;

/** Replies as text for a person. XTML's framing is left out, and its thinking goes in the tags that other models write. */
export function createReplyDecoder(format: ChatFormat): StreamDecoder {
  if (!isXtml(format)) return createStreamDecoder(format);
  let parser = createXtmlParser(format);
  let isThinking = false;
  const enter = (thinking: boolean): string => {
    if (thinking === isThinking) return '';
    isThinking = thinking;
    return thinking ? '<think>' : '</think>\n';
  };
  const show = (event: XtmlEvent): string => enter(event.type === 'thinking') + textOf(event);
  return {
    push: (token) => parser.push(token).map(show).join(''),
    flush() {
      const { events } = parser.finish();
      parser = createXtmlParser(format);
      return events.map(show).join('') + enter(false);
    },
  };
}
