/** Divides a preference row into the prompt that both sides share, and each side's reply. */
import { InputError, imagesOf, type Message } from '@temperkit/core';
import { hasValue, namesOf } from './cells.ts';
import { conversationOf, leaveUnread, type Row, type Side, sideOf } from './conversation.ts';
import type { Example } from './example.ts';
import { asContext, withoutWeight } from './flags.ts';
import { hasTrainedReply, requireFinished } from './replies.ts';

export interface Pair {
  prompt: Message[];
  /** What follows the prompt. It begins with an assistant message, as does `rejected`. */
  chosen: Message[];
  rejected: Message[];
}

const isReply = (turn: Message | undefined): boolean => turn?.role === 'assistant';

/** What a turn says, without the ids of calls, which differ between two copies of a conversation. */
function keyOf(turn: Message | undefined): string {
  const more = turn?.role === 'assistant' && [
    turn.reasoning_content || '',
    turn.tool_calls?.map((call) => call.function),
  ];
  return JSON.stringify([turn?.role, turn?.content.trim(), turn && imagesOf(turn).map(({ source }) => source), more]);
}

const firstDifference = (a: readonly Message[], b: readonly Message[]): number =>
  a.findIndex((turn, index) => keyOf(turn) !== keyOf(b[index]));

const areSame = (a: readonly Message[], b: readonly Message[]): boolean =>
  a.length === b.length && firstDifference(a, b) < 0;

/**
 * How many turns of the chosen conversation are its prompt. Where the column repeats the prompt, the reply begins
 * where the two sides first reply differently, or else it is the last one.
 */
function promptLength(row: Row, whole: readonly Message[], rejected: () => readonly Message[]): number {
  const own = sideOf(row, 'chosen');
  if (isReply(own[0])) return whole.length - own.length;
  const other = rejected();
  const difference = firstDifference(whole, other);
  const reply = isReply(whole[difference]) && isReply(other[difference]) ? difference : whole.findLastIndex(isReply);
  return reply < 0 ? whole.length : whole.slice(0, reply).findLastIndex((turn) => !isReply(turn)) + 1;
}

/** A row's messages for SFT, which trains `chosen` and not the replies within its prompt. */
export function withPromptAsContext({ row: { messages }, source }: Example): Message[] {
  if (!hasValue(source.fields, source.columns.chosen)) return messages;
  const length = promptLength(source, messages, () => {
    try {
      return conversationOf({ ...source, unused: new Set() }, '', 'rejected').messages;
    } catch (error) {
      // SFT does not train the rejected reply, so an invalid one is no reason to skip the row.
      if (InputError.is(error)) return [];
      throw error;
    }
  });
  return messages.map((turn, index) => (index < length ? asContext(turn) : turn));
}

/** A thinking or label column would apply to one side only, so a pair reads neither. */
export function pairOf({ row: { messages }, source: row }: Example): Pair {
  const { fields, columns } = row;
  const empty = (side: Side) => new InputError(`${namesOf(columns[side])} is empty. Fill it in, or remove the row.`);
  const own = sideOf(row, 'rejected');
  if (sideOf(row, 'chosen').length === 0) throw empty('chosen');
  if (own.length === 0) throw empty('rejected');
  const whole = conversationOf(row, '').messages;
  const other = isReply(own[0]) ? undefined : conversationOf(row, '', 'rejected').messages;
  const length = promptLength(row, whole, () => other ?? []);
  const chosen = whole.slice(length);
  const rejected = other?.slice(length) ?? own;

  if (!hasTrainedReply(chosen)) throw empty('chosen');
  const sides = `${namesOf(columns.chosen)} and ${namesOf(columns.rejected)}`;
  const sharesPrompt = !other || areSame(whole.slice(0, length), other.slice(0, length));
  if (!sharesPrompt || (rejected.length > 0 && !isReply(rejected[0]))) {
    throw new InputError(`${sides} reply to different prompts. Give them the same one, or remove the row.`);
  }
  if (!hasTrainedReply(rejected)) throw empty('rejected');
  if (areSame(chosen, rejected)) throw new InputError(`${sides} are the same reply. Correct one, or remove the row.`);
  requireFinished(chosen);

  for (const [column] of columns.rejected ?? []) row.unused.delete(column);
  for (const role of ['thinking', 'label'] as const) if (hasValue(fields, columns[role])) leaveUnread(row, role);
  return { prompt: messages.slice(0, length).map(withoutWeight), chosen, rejected };
}
