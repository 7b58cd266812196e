import { z } from 'zod';
import { clip, quoteFields } from '../quote.ts';
import { TOP_SCORE } from '../scorepad.ts';
import { promptOf, sideBySide, sideOf } from './protocol.ts';
import { finalJson, Unreadable } from './replies.ts';
import { fields, prose, wholeNumber } from './schemas.ts';
import { CRITERION_CHARS, type Style } from './style.ts';

/** The longest criterion, and the longest reason, that a constrained judge may write. */
const LINE_CHARS = 100;

const score = z.number().min(0).max(TOP_SCORE);
const pairSchema = z
  .object({ criterion: z.int(), A: score, B: score })
  .transform(({ criterion, A, B }) => ({ criterion, row: [A, B] }));
const loneSchema = z
  .object({ criterion: z.int(), A: score })
  .transform(({ criterion, A }) => ({ criterion, row: [A] }));

/** For models that write JSON: a weighted rubric, then two candidates side by side, from 0 to 10 on each criterion. */
export function jsonStyle(maxCriteria: number): Style {
  return {
    sideBySide: true,

    rubric(data) {
      const criterion = z.object({ text: z.string().trim().min(1), weight: z.number().positive().max(100).default(1) });
      const schema = z.object({ criteria: z.array(criterion).min(1).max(maxCriteria) });
      const format = 'End your reply with JSON of this form: {"criteria": [{"text": "...", "weight": 1 to 5}]}';
      const question =
        `Read the responses, then write a rubric of at most ${maxCriteria} criteria for any response to this task. ` +
        'Make each specific and checkable, and name no response in it. Give most weight to doing exactly what was ' +
        `asked, and correctly. Do not score yet. ${format}`;
      return {
        messages: promptOf(data, question),
        outputTokens: 40 * maxCriteria,
        format,
        schema: fields({
          criteria: {
            type: 'array',
            items: fields({ text: prose(LINE_CHARS), weight: wholeNumber(1, 5) }),
            minItems: 1,
            maxItems: maxCriteria,
          },
        }),
        read: (reply) =>
          finalJson(reply, schema).criteria.map(({ text, weight }) => ({ text: clip(text, CRITERION_CHARS), weight })),
      };
    },

    scores(brief, rubric, shown) {
      const schema = z.object({ scores: z.array(shown.length === 2 ? pairSchema : loneSchema) });
      const sides = shown.map((_, position) => `"${sideOf(position)}": 0 to ${TOP_SCORE}`).join(', ');
      const format =
        `End your reply with JSON of this form, with one entry for each of the ${rubric.length} criteria: ` +
        `{"scores": [{"criterion": 1, "reason": "...", ${sides}}]}`;
      const numbered = rubric.map(({ text }, index) => ({ criterion: index + 1, text }));
      const data = quoteFields({ ...brief, Rubric: numbered, ...sideBySide(shown) });
      const question = `Score each response on each criterion, from 0 (fails it) to ${TOP_SCORE} (fully meets it). ${format}`;
      const marks = Object.fromEntries(shown.map((_, position) => [sideOf(position), wholeNumber(0, TOP_SCORE)]));
      const entries = numbered.map(({ criterion }) =>
        fields({ criterion: { const: criterion }, reason: prose(LINE_CHARS), ...marks }),
      );
      return [
        {
          messages: promptOf(data, question),
          outputTokens: 60 * rubric.length,
          format,
          schema: fields({
            scores: { type: 'array', prefixItems: entries, minItems: entries.length, maxItems: entries.length },
          }),
          read(reply) {
            const scores = finalJson(reply, schema).scores.toSorted((a, b) => a.criterion - b.criterion);
            if (scores.length === rubric.length && scores.every(({ criterion }, index) => criterion === index + 1)) {
              return scores.map(({ row }) => row);
            }
            const given = scores.map(({ criterion }) => criterion).join(', ') || 'none';
            throw new Unreadable(`The rubric has criteria 1 to ${rubric.length}, but the scores are for: ${given}.`);
          },
        },
      ];
    },
  };
}
