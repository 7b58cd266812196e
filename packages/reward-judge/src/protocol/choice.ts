/**
 * A small model's sampled verdict is mostly its taste for one position. The odds that it gives the two letters still
 * move with the responses, so the verdict is how they change when the responses change places.
 */
import type { Message } from '@temperkit/core';
import type { Brief, Entry } from '../group.ts';
import { once } from '../once.ts';
import { quoteFields } from '../quote.ts';
import { verdictOf } from '../scorepad.ts';
import type { Question } from './conversation.ts';
import { type Protocol, promptOf, SHORT_RULES, sideBySide } from './protocol.ts';
import { Unreadable } from './replies.ts';

const FORMAT = 'Answer A or B.';
/** Stands for the probability of a letter that a server did not list. */
const UNLISTED = 1e-12;

const LOG_ODDS_OF_A: Question<number> = {
  format: FORMAT,
  choices: ['A', 'B'],
  maxTokens: 1,
  read({ probabilities }) {
    if (!probabilities) throw new Unreadable('The model gives no token probabilities, which this protocol needs.');
    const [a = 0, b = 0] = probabilities;
    if (!(a + b > 0)) throw new Unreadable('Neither A nor B is among the likeliest first tokens.');
    return Math.log(Math.max(a, UNLISTED) / Math.max(b, UNLISTED));
  },
};

export const choicePrompt = (brief: Brief, shown: readonly Entry[]): Message[] =>
  promptOf(
    quoteFields({ ...brief, ...sideBySide(shown) }),
    `Which response does what the task asks better? ${FORMAT}`,
    SHORT_RULES,
  );

export const choice: Protocol = {
  open({ brief, converse }) {
    const asked = new Map<string, Promise<number>>();
    const oddsOfFirst = (...shown: Entry[]): Promise<number> =>
      once(asked, shown.map(({ index }) => index).join(), () =>
        converse('compare', shown, choicePrompt(brief, shown)).ask(LOG_ODDS_OF_A),
      );
    return {
      compare: async (a, b) => verdictOf(...(await Promise.all([oddsOfFirst(a, b), oddsOfFirst(b, a)]))),
      scoreAlone: async () => null,
    };
  },
  plan: (brief, _, showings) =>
    showings
      .filter((shown) => shown.length === 2)
      .map((shown) => ({ messages: choicePrompt(brief, shown), outputTokens: 1 })),
};
