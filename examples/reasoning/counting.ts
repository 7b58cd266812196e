import { at, pick, type Random, randomInt, shuffled } from '@temperkit/core';
import { inLines, type Task, wording } from './problem.ts';
import { HOUSEHOLD_THINGS, KINDS, type Thing } from './things.ts';

const NUMBERS = [
  'zero',
  'one',
  'two',
  'three',
  'four',
  'five',
  'six',
  'seven',
  'eight',
  'nine',
  'ten',
  'eleven',
  'twelve',
];
const LIST = new Intl.ListFormat('en-US');

const WORDINGS = [
  (list, kind) => `I have ${list}. How many ${kind} do I have?`,
  (list, kind) => `I own ${list}. How many ${kind} do I own?`,
  (list, kind) => `There are ${list} in the picture. How many ${kind} are there?`,
  (list, kind) => `We bought ${list}. What is the total number of ${kind}?`,
  (list, kind) => `Count the ${kind} in this list: ${list}.`,
  (list, kind) => `How many ${kind} does Sam have, if Sam has ${list}?`,
] as const satisfies ((list: string, kind: string) => string)[];

/** The kind that is asked for, the things that count, and those that are only there to be skipped. */
function drawKind(random: Random): { name: string; counted: Thing[]; others: Thing[] } {
  if (random() < 0.15) {
    const counted = random() < 0.7 ? HOUSEHOLD_THINGS : [...HOUSEHOLD_THINGS, ...pick(KINDS, random).things];
    const name = wording(['objects', 'items', 'things'], random);
    return { name, counted: counted.map((thing) => ({ ...thing, kind: 'object' })), others: [] };
  }
  const kind = pick(random() < 0.8 ? KINDS.slice(0, 4) : KINDS, random);
  const rest = [HOUSEHOLD_THINGS, ...KINDS.filter((other) => other !== kind).map(({ things }) => things)];
  const others = pick([[], HOUSEHOLD_THINGS, pick(rest, random), rest.flat()], random);
  return { name: kind.name, counted: kind.things, others };
}

/** A problem's size is the number of entries in its list. */
export const counting: Task = {
  short: [2, 7],
  long: [8, 13],
  generate(size, random) {
    const { name, counted, others } = drawKind(random);
    const skipped = shuffled(others, random).slice(0, randomInt(random, 1, Math.ceil(size / 3)));
    const inDigits = random() < 0.1;
    // Some lists have larger counts, so that a short one too has sums past twenty.
    const most = random() < 0.25 ? 12 : 5;
    const things = [...shuffled(counted, random).slice(0, size - skipped.length), ...skipped];

    let total = 0;
    const entries = shuffled(things, random).map((thing) => {
      const count = random() < 0.5 ? 1 : randomInt(random, 2, most > 5 && total < 12 ? most : 5);
      const noun = count === 1 ? thing.one : thing.many;
      const article = /^[aeio]|^um/.test(noun) ? 'an' : 'a';
      const phrase = `${inDigits ? count : count === 1 ? article : at(NUMBERS, count)} ${noun}`;
      const added = skipped.includes(thing) ? 0 : count;
      const before = total;
      total += added;
      const sum = `+${added}=${total}`;
      return {
        phrase,
        full: `${phrase}: ${thing.kind} ${added ? 'yes' : 'no'} ${before}${sum}`,
        terse: phrase + (added > 1 ? sum : added ? `=${total}` : ''),
      };
    });
    return {
      question: wording(WORDINGS, random)(LIST.format(entries.map(({ phrase }) => phrase)), name),
      answer: String(total),
      thinking: {
        full: inLines(
          `Count ${name}`,
          entries.map(({ full }) => full),
        ),
        terse: entries.map(({ terse }) => terse).join(' '),
      },
    };
  },
};
