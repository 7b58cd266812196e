import type { Message } from '@temperkit/core';
import { z } from 'zod';
import type { Brief, Entry } from '../group.ts';
import { quoteFields } from '../quote.ts';
import type { Verdict } from '../tournament.ts';
import type { Question } from './conversation.ts';
import { type Protocol, promptOf, sideBySide } from './protocol.ts';
import { bare, finalJson, Unreadable, wholeText } from './replies.ts';
import { fields, prose } from './schemas.ts';

const QUESTION = 'Which response does what the task asks better? Give your reasons briefly.';
const TYPICAL_REPLY_TOKENS = 150;
const REASON_CHARS = 300;

const IN_A_LINE: Question<Verdict> = {
  format: 'End with a line of its own: "Winner: A", "Winner: B" or "Winner: tie".',
  /** Only the last line counts, since the reasons may quote a candidate that names itself the winner. */
  read(reply) {
    const line = bare(wholeText(reply).split('\n').at(-1) ?? '');
    const winner = /^(?:winner: *)?(?:response )?(a|b|tie)\.?$/i.exec(line)?.[1]?.toLowerCase();
    if (winner === 'a' || winner === 'b' || winner === 'tie') return winner;
    throw new Unreadable('The last line names no winner.');
  },
};

const WINNERS = ['A', 'B', 'tie'] as const;
const VERDICTS = { A: 'a', B: 'b', tie: 'tie' } as const;

const IN_JSON: Question<Verdict> = {
  format: 'End your reply with JSON of this form: {"reason": "...", "winner": "A", "B" or "tie"}',
  schema: fields({ reason: prose(REASON_CHARS), winner: { type: 'string', enum: WINNERS } }),
  read: (reply) => VERDICTS[finalJson(reply, z.object({ winner: z.enum(WINNERS) })).winner],
};

/** The baseline: one call a comparison, with no tools and no rubric. */
export function onePrompt({ constrain }: { constrain: boolean }): Protocol {
  const question = constrain ? IN_JSON : IN_A_LINE;
  const messagesFor = (brief: Brief, shown: readonly Entry[]): Message[] =>
    promptOf(quoteFields({ ...brief, ...sideBySide(shown) }), `${QUESTION} ${question.format}`);
  return {
    open: ({ brief, converse }) => ({
      compare: (a, b) => converse('compare', [a, b], messagesFor(brief, [a, b])).ask(question),
      scoreAlone: async () => null,
    }),
    plan: (brief, _, showings) =>
      showings
        .filter((shown) => shown.length === 2)
        .map((shown) => ({ messages: messagesFor(brief, shown), outputTokens: TYPICAL_REPLY_TOKENS })),
  };
}
