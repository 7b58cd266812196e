/** One reply. A sum has an answer to check, and a line has only the judge. */
import { at, type Environment, InputError } from '@temperkit/core';
import { finalReply, numberEnvironment } from '@temperkit/environments';
import type { EnvironmentContext } from '@temperkit/pipeline';
import { CRITERION } from '../tasks/lines.ts';

const IS_A_LINE = /^[A-Z][a-z ]+\.$/;

export default function general({ judge }: Partial<EnvironmentContext>): Environment {
  if (typeof judge !== 'function')
    throw new InputError('It needs a judge that ranks groups, such as judge: cold-start.');
  const sums = numberEnvironment();
  return {
    async grade(task, attempts, context) {
      if (task.answer !== undefined) return sums.grade(task, attempts, context);
      const replies = attempts.map((attempt) => (attempt.stopReason === 'stop' ? finalReply(attempt) : ''));
      const shown = replies.flatMap((reply, index) => (IS_A_LINE.test(reply) ? index : []));
      const candidates = shown.map((index) => at(replies, index));
      const rates = shown.length > 0 ? await judge({ task, criterion: CRITERION, candidates, ...context }) : [];
      return replies.map((_, index) => (shown.includes(index) ? at(rates, shown.indexOf(index)) : 0));
    },
  };
}
