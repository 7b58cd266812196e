import type { Message } from '@temperkit/core';
import type { Brief, Entry } from '../group.ts';
import { quoteFields } from '../quote.ts';
import type { Verdict } from '../tournament.ts';
import { type Protocol, promptOf, sideBySide } from './protocol.ts';
import { bare, type Reply, Unreadable, wholeText } from './replies.ts';

const FORMAT = 'End with a line of its own: "Winner: A", "Winner: B" or "Winner: tie".';
const QUESTION = `Which response does what the task asks better? Give your reasons briefly. ${FORMAT}`;
const TYPICAL_REPLY_TOKENS = 150;

function messagesFor(brief: Brief, shown: readonly Entry[]): Message[] {
  return promptOf(quoteFields({ ...brief, ...sideBySide(shown) }), QUESTION);
}

/** Only the last line counts, since the reasons may quote a candidate that names itself the winner. */
function read(reply: Reply): Verdict {
  const line = bare(wholeText(reply).split('\n').at(-1) ?? '');
  const winner = /^(?:winner: *)?(?:response )?(a|b|tie)\.?$/i.exec(line)?.[1]?.toLowerCase();
  if (winner === 'a' || winner === 'b' || winner === 'tie') return winner;
  throw new Unreadable('The last line names no winner.');
}

/** The baseline: one call a comparison, with no tools and no rubric. */
export const onePrompt: Protocol = {
  open: ({ brief, converse }) => ({
    compare: (a, b) => converse('compare', [a, b], messagesFor(brief, [a, b])).ask({ read, format: FORMAT }),
    scoreAlone: async () => null,
  }),
  plan: (brief, _, showings) =>
    showings
      .filter((shown) => shown.length === 2)
      .map((shown) => ({ messages: messagesFor(brief, shown), outputTokens: TYPICAL_REPLY_TOKENS })),
};
