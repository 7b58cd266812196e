import { at } from '@temperkit/core';
import { drawName } from './names.ts';
import { inLines, type Task, wording, yesOrNo } from './problem.ts';

interface Predicates {
  honest: string;
  liar: string;
}

const PREDICATES: readonly [Predicates, ...Predicates[]] = [
  { honest: 'tells the truth', liar: 'lies' },
  { honest: 'is honest', liar: 'is a liar' },
  { honest: 'is telling the truth', liar: 'is lying' },
  { honest: 'is truthful', liar: 'always lies' },
];

const QUESTIONS = [
  (name) => `Does ${name} tell the truth?`,
  (name) => `Is ${name} telling the truth?`,
  (name) => `Is ${name} honest?`,
] as const satisfies ((name: string) => string)[];

/**
 * A problem's size is the number of people in its chain. Each step keeps or flips the answer so far.
 * The steps end with the question, so that going on and stopping are both a copy of the next sentence.
 */
export const lies: Task = {
  short: [2, 4],
  long: [5, 6],
  generate(size, random) {
    const distinct = new Set<string>();
    while (distinct.size < size) distinct.add(drawName(random));
    const names = [...distinct];
    const predicates = wording(PREDICATES, random);
    const says = wording(['says', 'claims', 'says that', 'claims that'], random);
    const is = (name: string, honest: boolean): string => `${name} ${honest ? predicates.honest : predicates.liar}`;

    let honest = random() < 0.5;
    const sentences = [`${is(at(names, 0), honest)}.`];
    const full = [`${is(at(names, 0), honest)}: ${yesOrNo(honest)}`];
    const terse = [`${names[0]} ${yesOrNo(honest)}`];
    for (const [i, name] of names.slice(1).entries()) {
      const [previous, claim] = [at(names, i), random() < 0.5];
      const sentence = `${name} ${says} ${is(previous, claim)}`;
      const known = yesOrNo(honest);
      honest = claim === honest;
      sentences.push(`${sentence}.`);
      full.push(`${sentence}: ${claim ? `still ${known}` : `not ${known}, so ${yesOrNo(honest)}`}`);
      terse.push(`${name} ${claim ? 'still' : `not ${known}`} ${yesOrNo(honest)}`);
    }
    const question = wording(QUESTIONS, random)(at(names, size - 1));
    return {
      question: `${wording(['Question: ', ''], random)}${sentences.join(' ')} ${question}`,
      answer: yesOrNo(honest),
      thinking: { full: inLines('Given', [...full, `${question} ${yesOrNo(honest)}`]), terse: terse.join(' ') },
    };
  },
};
