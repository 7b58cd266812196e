import type { ChatFormat } from './format.ts';

export interface StreamDecoder {
  /** The text that this token completes, perhaps none. Stop tokens give none. */
  push(token: number): string;
  /** Ends the stream, and returns whatever was held back. The decoder can then start another. */
  flush(): string;
}

export const withoutLead = (text: string, lead = ''): string =>
  text.startsWith(lead) ? text.slice(lead.length) : text;

/**
 * Decodes tokens as they arrive, such that the pieces add up to the text of the whole.
 *
 * A token can end in the middle of a character, and its leading space can depend on the token before. So text is held
 * back until it is whole, and is decoded together with the piece that went before it.
 */
export function createStreamDecoder({
  tokenizer,
  stopTokens,
  replyLead,
}: Pick<ChatFormat, 'tokenizer' | 'stopTokens' | 'replyLead'>): StreamDecoder {
  let context: number[] = [];
  let held: number[] = [];
  const heldText = (): string =>
    context.length === 0
      ? withoutLead(tokenizer.decode(held), replyLead)
      : tokenizer.decode([...context, ...held]).slice(tokenizer.decode(context).length);
  return {
    push(token) {
      if (stopTokens.includes(token)) return '';
      held.push(token);
      const text = heldText();
      if (text === '' || text.endsWith('\uFFFD')) return '';
      [context, held] = [held, []];
      return text;
    },
    flush() {
      const text = heldText();
      [context, held] = [[], []];
      return text;
    },
  };
}
