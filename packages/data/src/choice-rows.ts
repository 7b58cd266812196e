/** Rows that are multiple-choice questions. */
import { InputError, type Message } from '@temperkit/core';
import { readSolution } from './answers.ts';
import { namesOf, onlyValue, textOf } from './cells.ts';
import { type AnswerStyle, lettersFor, type Options, optionsInColumns, readOptions, withOptions } from './choices.ts';
import type { Columns, Path } from './columns.ts';
import { decoded } from './exact-json.ts';
import type { Fields } from './types.ts';

export interface Choice {
  options: Options;
  /** What names the right option. Empty if the row does not say. */
  answer: string;
  /** Whether `answer` is the row's completion, which may just as well be a worked reply. */
  isReply: boolean;
}

const WITHOUT = 'or map choices= to leave the options out';

function optionsOf(fields: Fields, paths: readonly Path[], answer: string): Options | undefined {
  if (paths.length > 1) {
    const names = paths.map((path) => path.join('.'));
    // Beside a numeric answer, `a`, `b` and `c` are the numbers of a sum.
    if (/^(?:abc[a-z]*|ABC)$/.test(names.join('')) && !/\p{L}/u.test(answer)) return undefined;
    return optionsInColumns(paths.map((path) => [path.join('.'), textOf(fields, [path])]));
  }
  const cell = onlyValue(fields, paths);
  const options = readOptions(cell);
  const looksListed = typeof cell === 'string' && /^\s*(?:\[|\(?a ?[.):])|[|;,]/i.test(cell);
  if (options || !looksListed || decoded(cell) !== undefined) return options;
  throw new InputError(
    `the options in ${namesOf(paths)} cannot be told apart. Save them as a JSON list or in a column each, ${WITHOUT}.`,
  );
}

export function choiceOf(fields: Fields, columns: Columns): Choice | undefined {
  if (!columns.choices) return undefined;
  const isReply = !columns.answer;
  const completion = onlyValue(fields, columns.completion);
  const written = isReply ? (typeof completion === 'object' ? '' : String(completion)) : textOf(fields, columns.answer);
  const answer = isReply ? written.trim() : readSolution(written).answer;
  const options = optionsOf(fields, columns.choices, answer);
  return options?.texts.length ? { options, answer, isReply } : undefined;
}

export function letterOf({ options, answer, isReply }: Choice, styles: readonly AnswerStyle[]): string | undefined {
  const [letter, other] = answer === '' ? [] : lettersFor(options, answer, styles);
  if (answer === '' || (letter ? !other : isReply)) return letter;
  const problem = letter ? `could mean option ${letter} or ${other}` : `is none of the ${options.texts.length} options`;
  throw new InputError(
    `the answer ${JSON.stringify(answer)} ${problem}. Name the right option by its letter, ${WITHOUT}.`,
  );
}

/** Adds the options to the last question. A reply that only names the right one becomes its letter. */
export function withChoices(messages: readonly Message[], { options, answer }: Choice, letter?: string): Message[] {
  const question = messages.findLastIndex(({ role }) => role === 'user');
  return messages.map((turn, index) => {
    if (index === question) return { ...turn, content: withOptions(turn.content, options) };
    const isBareAnswer = index > question && turn.role === 'assistant' && turn.content.trim() === answer;
    return letter && isBareAnswer ? { ...turn, content: letter } : turn;
  });
}
