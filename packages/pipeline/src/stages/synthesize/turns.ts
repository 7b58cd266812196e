/** An agent's first turn holds most of its choices, at a third of the tokens. So SFT may read only the start of a verified attempt. */

import { InputError, type Message, type Task } from '@temperkit/core';

/** By task id, for the tasks whose `column` has a number. */
export function turnsToKeep(tasks: readonly Task[], column: string | undefined, key: string): Map<string, number> {
  const turns = new Map<string, number>();
  if (column === undefined) return turns;
  for (const { id, metadata } of tasks) {
    const written = String(metadata?.[column] ?? '').trim();
    if (written === '') continue;
    if (!/^-?[1-9]\d*$/.test(written)) {
      throw new InputError(
        `synthesize.keepTurns: task ${id} of ${key} has ${JSON.stringify(written)} in "${column}". Write a whole number other than 0.`,
      );
    }
    turns.set(id, Number(written));
  }
  return turns;
}

/** The conversation up to one of the turns that follow its last request, and at least the first of them. */
export function withTurns(messages: readonly Message[], turns: number | undefined): Message[] {
  if (turns === undefined) return [...messages];
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  const ends = messages.flatMap(({ role }, i) => (role === 'assistant' && i > asked ? i + 1 : []));
  return messages.slice(0, ends.slice(0, turns).at(-1) ?? ends[0]);
}
