import { InputError, withoutThinking } from '@temperkit/core';
import { createVerifier, requireAnswer, type Verifier } from '../verifier.ts';
import { finalNumber, statedNumber } from './final-number.ts';
import { isSameValue, type Value } from './numerals.ts';
import { plainText } from './plain-text.ts';

function goldValue(gold: string | number): Value | undefined {
  return typeof gold === 'number' ? gold : statedNumber(plainText(gold));
}

/** Is the reply's final answer this number? False too if either states none. */
export function checkNumber(reply: string, gold: string | number): boolean {
  const expected = goldValue(gold);
  const given = finalNumber(plainText(withoutThinking(reply)));
  return expected !== undefined && given !== undefined && isSameValue(given, expected);
}

/** Scores 1 when the reply's final answer is the task's number. */
export function numberEnvironment(): Verifier {
  return createVerifier((task) => {
    const answer = requireAnswer(task);
    if (goldValue(answer) !== undefined) return (reply) => checkNumber(reply, answer);
    throw new InputError(
      `Task "${task.id}" has the answer ${JSON.stringify(answer.slice(0, 60))}, which is not one number. ` +
        'Write it like 1250, -2.5 or 3/4, or grade it by exact match.',
    );
  });
}
