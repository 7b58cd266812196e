/** Small generated tasks whose answers are known, and pairs of a better and a worse response to them. */
import { at, createRandom, deriveSeed, pick, type Random, randomInt, shuffled } from '@temperkit/core';
import type { LabeledPair } from '@temperkit/reward-judge';

const words = (text: string): string[] => text.split(' ');
const NAMES = words('Ana Bram Chen Dara Eli Femi Gus Hana Ivo Jude Kira Lars Mina Noor Omar Pia');
const THINGS = words('kite drum ladder kettle compass blanket trumpet lantern hammer bicycle camera umbrella');
const PLACES = words('attic garage cellar kitchen shed office hallway bedroom garden library');
const KINDS = Object.entries({
  fruits: words('apple pear mango plum cherry lemon'),
  animals: words('otter horse tiger sheep rabbit camel'),
  colours: words('red green yellow purple orange grey'),
  countries: words('Peru Kenya Norway Japan Canada Egypt'),
  metals: words('iron copper silver zinc tin nickel'),
});

export interface Question {
  prompt: string;
  answer: string;
  /** What a careless reader might answer. */
  others: string[];
}

const some = (items: readonly string[], count: number, random: Random): string[] =>
  shuffled(items, random).slice(0, count);

/** Three people each keep a thing somewhere, and the question is about one of them. */
function reading(random: Random): Question {
  const [names, things, places] = [some(NAMES, 3, random), some(THINGS, 3, random), some(PLACES, 3, random)];
  const facts = names.map((name, i) => `${name} keeps a ${things[i]} in the ${places[i]}.`);
  const asked = randomInt(random, 0, 2);
  const [question, options] = pick<[string, string[]]>(
    [
      [`Where is the ${things[asked]}?`, places],
      [`Who has the ${things[asked]}?`, names],
      [`What is in the ${places[asked]}?`, things],
    ],
    random,
  );
  return { prompt: `${facts.join(' ')} ${question}`, answer: at(options, asked), others: options.toSpliced(asked, 1) };
}

function listing(random: Random): Question {
  const kinds = shuffled(KINDS, random);
  const [[kind, members], [, strangers]] = [at(kinds, 0), at(kinds, 1)];
  const count = randomInt(random, 2, 4);
  const list = (items: readonly string[], length = count): string => some(items, length, random).join(', ');
  return { prompt: `Name ${count} ${kind}.`, answer: list(members), others: [list(strangers), list(members, 1)] };
}

function adding(random: Random): Question {
  const [a, b] = [randomInt(random, 2, 12), randomInt(random, 2, 12)];
  return { prompt: `What is ${a} plus ${b}?`, answer: String(a + b), others: [String(a + b + 3), String(a * b + 1)] };
}

function restyling(random: Random): Question {
  const text = `the ${pick(THINGS, random)} is in the ${pick(PLACES, random)}`;
  const styles = shuffled(
    [
      ['in capital letters', text.toUpperCase()],
      ['as a question', `Is ${text.replace(' is ', ' ')}?`],
      ['in the past tense', text.replace(' is ', ' was ')],
      ['in the negative', text.replace(' is ', ' is not ')],
    ],
    random,
  );
  const [answer = '', ...others] = styles.map((style) => at(style, 1));
  return { prompt: `Write this ${at(styles, 0)[0]}: ${text}`, answer, others };
}

/** Both responses draw from these, so that neither length nor manner tells which is better. */
const WRAPPINGS = [
  '%',
  '%',
  'The answer is: %',
  'Sure! Here you go: %',
  '%. I hope that this helps. Ask if you need more.',
];

export function labeledPairs(split: string, count: number): LabeledPair[] {
  return Array.from({ length: count }, (_, index) => {
    const random = createRandom(deriveSeed('pairs', split, index));
    const draw = (): Question => pick([reading, listing, adding, restyling], random)(random);
    const { prompt, answer, others } = draw();
    const wrong = pick(
      [...others, draw().answer].filter((text) => text !== answer),
      random,
    );
    const wrap = (text: string): string => pick(WRAPPINGS, random).replace('%', text);
    return { prompt, a: wrap(answer), b: wrap(wrong), label: 'a' };
  });
}

export const readingQuestions = (split: string, count: number): Question[] =>
  Array.from({ length: count }, (_, index) => reading(createRandom(deriveSeed('reading', split, index))));

/** A right answer, and then the facts again. After each sentence it more often goes on than stops. */
export const readingDemonstrations = (count: number): { prompt: string; completion: string }[] =>
  readingQuestions('demonstrations', count).map(({ prompt, answer }, index) => {
    const random = createRandom(deriveSeed('demonstration', index));
    const [facts, sentences] = [prompt.split(/(?<=\.) /).slice(0, -1), [`The answer is: ${answer}.`]];
    while (random() < 0.6) sentences.push(pick(facts, random));
    return { prompt, completion: sentences.join(' ') };
  });

/** The first option that a reply names decides, so that saying more neither helps nor harms. */
export function isRight({ answer, others }: Question, reply: string): boolean {
  const named = new RegExp(`\\b(${[answer, ...others].join('|')})\\b`, 'i').exec(reply)?.[0];
  return named?.toLowerCase() === answer.toLowerCase();
}
