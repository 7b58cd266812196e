import { commonPrefixLength, type Effort, type Message } from '@temperkit/core';
import type { Prompt } from './format.ts';
import { PROBE } from './markup.ts';
import type { ChatTemplate } from './template.ts';
import type { MarkupTokenizer } from './tokenizer.ts';

/** What each effort adds to the system message. A trained model knows these exact words. */
export const EFFORT_SENTENCES: Readonly<Record<Effort, string>> = {
  low: 'Be brief.',
  high: 'Work step by step.',
  max: 'Think deeply and check everything.',
};

/**
 * Splices the effort's sentence into a finished prompt, at the end of the system message.
 *
 * The prompt's own ids are never tokenised again, so cutting the range out gives them back exactly. A second rendering,
 * with a probe where the sentence belongs, shows the place. If the prompt has no system turn, not even the template's
 * default one, the range takes in the framing of a new one.
 */
export function addEffort(
  { template, tokenizer }: { template: ChatTemplate; tokenizer: MarkupTokenizer },
  escaped: readonly Message[],
  plain: readonly number[],
  effort: Effort,
): Prompt {
  const [first, ...rest] = escaped;
  const probed: Message[] =
    first?.role === 'system'
      ? [{ ...first, content: first.content + PROBE }, ...rest]
      : [{ role: 'system', content: PROBE }, ...escaped];
  const [before = '', ...after] = template.renderPrompt(probed).split(PROBE);
  const head = tokenizer.encodeMarkup(before);
  const tail = tokenizer.encodeMarkup(after.join(''), { inside: true });

  const shared = commonPrefixLength(plain.toReversed(), tail.toReversed());
  const start = plain.length - shared;
  const opening = commonPrefixLength(plain, head) >= start ? head.slice(start) : [];
  const closing = tail.slice(0, tail.length - shared);

  const previous = opening.at(-1) ?? plain[start - 1];
  const followsText =
    previous !== undefined && !tokenizer.isControl(previous) && /\S$/.test(tokenizer.decode([previous]));
  const sentence = tokenizer.encodeMarkup((followsText ? '\n' : '') + EFFORT_SENTENCES[effort], { inside: true });
  const segment = [...opening, ...sentence, ...closing];
  return { tokens: plain.toSpliced(start, 0, ...segment), effortRange: [start, start + segment.length] };
}
