/** The tokens that a chat format writes around a call, found as what two replies have in common. */
import type { ChatFormat } from '@temperkit/chat';
import { at, type Constraint, commonPrefixLength, InputError, type ToolSpec } from '@temperkit/core';

export type Frame = Pick<Constraint, 'spellings' | 'suffix' | 'closing'> & { opening: number[] };

const commonSuffixLength = (a: number[], b: number[]): number => commonPrefixLength(a.toReversed(), b.toReversed());

/** Digits stand in for the parts that vary, since tokenizers keep them apart from punctuation. */
export function callFrames(format: ChatFormat, tools: readonly ToolSpec[]) {
  const spellings = format.tokenizer.spellings?.();
  if (!spellings) throw new InputError('tool_choice: forcing a call needs a tokenizer that has "spellings".');
  const spell = (id: number): string =>
    Buffer.from(spellings.bytes.subarray(spellings.offsets[id], spellings.offsets[id + 1])).toString();
  const reply = (thinking: string | undefined, name: string, written: string): number[] => {
    const tool_calls = [{ id: 'call', type: 'function' as const, function: { name, arguments: written } }];
    const turn = {
      role: 'assistant' as const,
      content: '',
      ...(thinking && { reasoning_content: thinking }),
      tool_calls,
    };
    return format.reply([{ role: 'user', content: '?' }], turn, { tools: tools.slice(0, 1) });
  };
  let afterThinking = 0;
  try {
    const one = reply('0', '0', '0');
    afterThinking = one.length - commonSuffixLength(one, reply('1', '0', '0'));
  } catch (error) {
    // A format whose thinking is switched off refuses to write any.
    if (!InputError.is(error)) throw error;
  }
  const begin = (hasThought: boolean) =>
    hasThought && afterThinking > 0 ? { thinking: '0', from: afterThinking } : { from: 0 };

  return {
    /** False where the format has no place for thinking, and so cannot close any. */
    allowsThinking: afterThinking > 0,

    /** Up to the tool's name, and short of any quotation mark before it, since the name is sampled as a JSON string. */
    name(hasThought: boolean): Frame {
      const { thinking, from } = begin(hasThought);
      const whole = reply(thinking, '0', '0');
      const lead = whole.slice(from, commonPrefixLength(whole, reply(thinking, '1', '0')));
      const opening = spell(at(lead, lead.length - 1)).includes('"') ? lead.slice(0, -1) : lead;
      return { spellings, opening, closing: whole.slice(-1) };
    },

    /** Text that touches the arguments is left to the model, whose own tokens often run across the join. */
    arguments(hasThought: boolean, name: string): Frame {
      const { thinking, from } = begin(hasThought);
      const [whole, varied] = [reply(thinking, name, '0'), reply(thinking, name, '1')];
      const before = whole.slice(from, commonPrefixLength(whole, varied));
      const after = whole.slice(whole.length - commonSuffixLength(whole, varied));
      const suffix = spell(at(after, 0));
      const opening = spell(at(before, before.length - 1)) === ' ' ? before.slice(0, -1) : before;
      return { spellings, opening, suffix, closing: after.slice(suffix ? 1 : 0) };
    },
  };
}
