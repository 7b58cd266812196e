/** The ways in which a file says that a reply is not to be trained. */
import { InputError, type Json, type Message } from '@temperkit/core';
import { decoded, isList } from './exact-json.ts';
import type { Fields } from './types.ts';

/** Keys of a message, each with the value that means "train this turn". */
export const LOSS_FLAGS: ReadonlyMap<string, boolean> = new Map([
  ...['weight', 'loss', 'loss_mask', 'step_loss_mask', 'loss_weight', 'loss_scale', 'has_loss'].map(
    (key) => [key, true] as const,
  ),
  ...['train', 'training', 'trainable', 'learn'].map((key) => [key, true] as const),
  ['masked', false],
]);

const BAD = /^(?:-1|bad|rejected|undesirable|incorrect|thumbs[ _-]?down)$/i;
const GOOD = /^(?:good|chosen|desirable|correct|thumbs[ _-]?up)$/i;

function truthOf(value: Json): boolean | undefined {
  const text = typeof value === 'object' ? '' : String(value).trim();
  if (/^(?:true|1(?:[.,]0+)?)$/i.test(text)) return true;
  return /^(?:false|0(?:[.,]0+)?)$/i.test(text) ? false : undefined;
}

/** Whether an assistant's turn is trained, going by its own keys. */
export function isTrained(turn: Fields): boolean {
  return [...LOSS_FLAGS].every(([key, trains]) => {
    const value = turn[key] ?? '';
    const truth = value === '' ? trains : truthOf(value);
    if (truth !== undefined) return truth === trains;
    throw new InputError(
      `"${key}" is ${JSON.stringify(value)}, but a turn is trained whole or not at all. Use 1 or 0.`,
    );
  });
}

export const asContext = (message: Message): Message =>
  message.role === 'assistant' ? { ...message, weight: 0 } : message;

export function withoutWeight(message: Message): Message {
  if (message.role !== 'assistant') return message;
  const { weight: _, ...rest } = message;
  return rest;
}

/**
 * Applies a row's label: one verdict on its reply, or a list of flags, one for each message or each reply.
 * `undefined` if the value is neither, as when it is the class that the reply names.
 */
export function withLabel(messages: readonly Message[], label: Json): Message[] | undefined {
  if (label === null) return undefined;
  const replies = messages.filter(({ role }) => role === 'assistant');
  const list = decoded(label);
  if (isList(list)) {
    const flagged = [messages, replies].find(({ length }) => length === list.length);
    const truths = list.map(truthOf);
    if (!flagged || truths.includes(undefined)) return undefined;
    return messages.map((message) => (truths[flagged.indexOf(message)] === false ? asContext(message) : message));
  }
  const text = String(label).trim().toLowerCase();
  if (messages.at(-1)?.role !== 'assistant' || replies.at(-1)?.content.trim().toLowerCase() === text) return undefined;
  if (truthOf(label) === false || BAD.test(text)) return messages.map(asContext);
  return truthOf(label) || GOOD.test(text) ? [...messages] : undefined;
}
