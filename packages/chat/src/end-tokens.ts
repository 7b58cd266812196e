import type { ChatFormat } from './format.ts';

/** Data sets are often written for one model and used with another. */
const WELL_KNOWN = [
  '<|im_end|>',
  '<|endoftext|>',
  '<|eot_id|>',
  '<|eom_id|>',
  '<|end_of_text|>',
  '<|end_of_msg|>',
  '<|end|>',
  '<|return|>',
  '<|EOT|>',
  '<｜end▁of▁sentence｜>',
  '<end_of_turn>',
  '<eos>',
  '</s>',
];
const TAG = /^(<.+>|\[.+\])$/;

/**
 * A reply without the end tokens that are spelled out at its end. The format writes the real one, and a model that was
 * trained on the spelling would write it out before it stops.
 */
export function withoutEndTokens({ tokenizer, stopTokens }: ChatFormat, reply: string): string {
  if (!/[>\]]$/.test(reply.trimEnd())) return reply;
  const own = stopTokens.map((token) => tokenizer.decode([token])).filter((spelling) => TAG.test(spelling));
  const spellings = [...own, ...WELL_KNOWN];
  for (let text = reply; ; ) {
    const trimmed = text.trimEnd();
    const end = spellings.find((spelling) => trimmed.endsWith(spelling));
    if (end === undefined) return text;
    const before = trimmed.slice(0, -end.length);
    const closesHtml = end === '</s>' && before.lastIndexOf('<s>') > before.lastIndexOf('</s>');
    if (closesHtml) return text;
    text = before;
  }
}
