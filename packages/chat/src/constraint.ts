import { type Constraint, commonPrefixLength, InputError } from '@temperkit/core';
import type { ChatFormat } from './format.ts';
import type { OpenTurn } from './recorder-state.ts';
import { strictSchema } from './turn-options.ts';

/** What holds a turn to its strict response format, if it has one. */
export function constraintOf(
  format: ChatFormat,
  { messages, options, promptLength }: OpenTurn,
): Constraint | undefined {
  const schema = strictSchema(options);
  if (!schema) return undefined;
  if (options?.tools) throw new InputError('A strict "responseFormat" leaves no room for a call. Leave out "tools".');
  const spellings = format.tokenizer.spellings?.();
  if (!spellings) throw new InputError('A strict "responseFormat" needs a tokenizer that has "spellings".');
  // What two different replies have in common is the format's own: empty thinking before, closing tags after.
  const reply = (content: string): number[] => format.reply(messages, { role: 'assistant', content }, options);
  const [one, other] = [reply('{}'), reply('[]')];
  const opening = one.slice(0, commonPrefixLength(one, other));
  const closing = one.slice(one.length - commonPrefixLength(one.toReversed(), other.toReversed()));
  return { schema, spellings, start: promptLength, opening, closing };
}
