/**
 * A model's text without its thinking. If the thinking never closes, nothing is left.
 *
 * With `mayQuote`, only a tag at the very start opens thinking: a judge may well repeat one from the text that it reads.
 */
export function withoutThinking(text: string, { mayQuote = false } = {}): string {
  const reply = text.split('</think>').at(-1) ?? '';
  return (mayQuote ? reply.trimStart().startsWith('<think>') : reply.includes('<think>')) ? '' : reply;
}

/** Text as one word of a POSIX shell, in which nothing is expanded. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
