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
  // Early Mistral templates drop the system message once a tool has answered.
  if (after.length === 0) return { tokens: [...plain] };
  const head = tokenizer.encodeMarkup(before);
  const tail = tokenizer.encodeMarkup(after.join(''), { inside: true });

  const shared = commonPrefixLength(plain.toReversed(), tail.toReversed());
  const agreed = commonPrefixLength(plain, head);
  let start = plain.length - shared;
  let opening = agreed >= start ? head.slice(start) : [];
  let closing = tail.slice(0, tail.length - shared);
  if (agreed < start && first?.role !== 'system') {
    // With a system message, a token at the edge of its place is spelled otherwise.
    const [edge = '', lead = '', trail = ''] = [plain.slice(agreed, start), head.slice(agreed), closing].map(
      tokenizer.decode,
    );
    const inside = (markup: string): number[] => tokenizer.encodeMarkup(markup, { inside: true });
    if (lead.startsWith(edge)) opening = inside(lead.slice(edge.length));
    else if (edge.trim() !== '' && trail.endsWith(edge.trim())) {
      [start, opening, closing] = [agreed, head.slice(agreed), inside(trail.slice(0, -edge.trim().length))];
    }
  }

  const previous = opening.at(-1) ?? plain[start - 1];
  const followsText =
    previous !== undefined && !tokenizer.isControl(previous) && /\S$/.test(tokenizer.decode([previous]));
  const sentence = tokenizer.encodeMarkup((followsText ? '\n' : '') + EFFORT_SENTENCES[effort], { inside: true });
  const segment = [...opening, ...sentence, ...closing];
  return { tokens: plain.toSpliced(start, 0, ...segment), effortRange: [start, start + segment.length] };
}
