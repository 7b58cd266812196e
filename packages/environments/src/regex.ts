import { InputError, messageOf } from '@temperkit/core';
import { isSameText, type MatchOptions } from './exact-match.ts';
import { createVerifier, requireAnswer, type Verifier } from './verifier.ts';

export interface RegexOptions extends MatchOptions {
  pattern: string | RegExp;
  /** By default those of `pattern`. */
  flags?: string;
}

function compile({ pattern, flags }: RegexOptions): RegExp {
  if (!pattern) throw new InputError('The pattern is empty, so every reply would match. Give a regular expression.');
  try {
    const regex = new RegExp(pattern, flags);
    return new RegExp(regex, `${regex.flags.replace(/[gy]/g, '')}g`);
  } catch (cause) {
    throw new InputError(`${messageOf(cause)}. Write the pattern in JavaScript's syntax, without slashes.`, { cause });
  }
}

/**
 * With no capture group, scores 1 for any matching reply. With one, scores 1 when the last match captures the task's
 * answer: in the group named `answer`, or else in the first group that took part.
 */
export function regexEnvironment(options: RegexOptions): Verifier {
  const regex = compile(options);
  // With an empty alternative anything matches, and the match has a slot for each group.
  const captures = (new RegExp(`${regex.source}|`, regex.flags.replace('g', '')).exec('')?.length ?? 0) > 1;
  return createVerifier((task) => {
    if (!captures) return (reply) => reply.trim().search(regex) >= 0;
    const answer = requireAnswer(task, ' To reward any match instead, write the groups of the pattern as (?:...).');
    return (reply) => {
      const match = [...reply.trim().matchAll(regex)].at(-1);
      const isNamed = match?.groups !== undefined && 'answer' in match.groups;
      const captured = isNamed ? match.groups?.answer : match?.slice(1).find((group) => group !== undefined);
      return captured !== undefined && isSameText(captured, answer, options);
    };
  });
}
