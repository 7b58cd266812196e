import { clip, quoteFields } from '../quote.ts';
import { TOP_SCORE } from '../scorepad.ts';
import { fieldsOf, promptOf, SHORT_RULES } from './protocol.ts';
import { bare, type Reply, Unreadable } from './replies.ts';
import { CRITERION_CHARS, type Style } from './style.ts';

const LIST_FORMAT = 'Write a numbered list, with one requirement on each line.';
const ANSWER_FORMAT = 'Answer Yes or No.';

/** Small models run on and repeat themselves, so a list that was cut off counts as far as its last whole line. */
function readList({ text, cutOff }: Reply): string[] {
  const lines = text.split('\n').slice(0, cutOff ? -1 : undefined);
  const items = lines.flatMap((line) => /^\s*(?:\d+[.)]|[-*•])\s+(.*\p{L}.*)/u.exec(line)?.[1] ?? []);
  if (items.length === 0) throw new Unreadable('The reply holds no list.');
  return [...new Set(items.map((item) => item.replaceAll('**', '').trim()))];
}

/** "Yes or No" and "No idea" are not answers. */
function readAnswer({ text }: Reply): number {
  const answer = bare(text).replace(/^answer: */i, '');
  if (/^yes\b(?! *(?:or\b|\/))/i.test(answer)) return TOP_SCORE;
  if (/^no *(?:$|[\n.,:;!–—])/i.test(answer)) return 0;
  throw new Unreadable('The reply does not begin with Yes or No.');
}

/**
 * For small models: the rubric is a list, and each call asks one thing of one candidate, to be answered Yes or No.
 * The code keeps count, so the model need not write JSON, call tools or tell two responses apart.
 */
export function plainStyle(maxCriteria: number, answerTokens: number): Style {
  return {
    sideBySide: false,

    rubric: (data) => ({
      messages: promptOf(
        data,
        `List ${maxCriteria} short requirements that a good response to the task must meet. ${LIST_FORMAT}`,
        SHORT_RULES,
      ),
      outputTokens: 25 * maxCriteria,
      format: LIST_FORMAT,
      read: (reply) =>
        readList(reply)
          .slice(0, maxCriteria)
          .map((text) => ({ text: clip(text, CRITERION_CHARS), weight: 1 })),
    }),

    scores: (brief, rubric, shown) =>
      shown.flatMap((entry) =>
        rubric.map(({ text }) => ({
          messages: promptOf(
            quoteFields({ ...brief, ...fieldsOf('Response', entry), Requirement: text }),
            `Does the response meet the requirement? ${ANSWER_FORMAT}`,
            SHORT_RULES,
          ),
          outputTokens: answerTokens,
          maxTokens: answerTokens,
          format: ANSWER_FORMAT,
          read: (reply: Reply) => [[readAnswer(reply)]],
        })),
      ),
  };
}
