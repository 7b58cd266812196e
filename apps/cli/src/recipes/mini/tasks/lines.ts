/** Writing with no answer key. The judge is told only the criterion, and the truth is for measuring the judge. */
import { at, pick, type Random, shuffled } from '@temperkit/core';
import { type Kind, OPENINGS, type Problem, type Style } from './kind.ts';

const spaced = (words: string): string[] => words.split(' ').map((word) => ` ${word}`);
const THINGS = spaced(
  'cat dog fox owl hare crow bee moth wolf frog moon sun star rain snow wind sea river hill tree rose reed boat bell ' +
    'lamp door road bridge tower clock king child baker sailor poet ghost drum flute kite candle',
);
const VERBS = [' sees', ' hears', ' follows', ' greets', ' waits for', ' dreams of', ' hides from', ' sings to'];
const [ASK, AND, THE, FIRST_THE] = ['Write a line about the', ' and the', ' the', 'The'];
export const NAMES_THE = 'It names the';
export const CRITERION = 'It is about what was asked for.';

/** The share of demonstrated lines in which a thing is swapped for another, for each of the two. */
const SLIP = 0.3;

export interface LineProblem extends Problem {
  things: readonly string[];
  /** Each thing is in it with probability 1 − `slip`. */
  line(random: Random, slip: number): string;
}

/** The truth: how many of the things a line names. */
export const merit = ({ things }: Pick<LineProblem, 'things'>, line: string): number =>
  things.filter((thing) => new RegExp(`${thing}\\b`).test(line)).length;

export function drawLine(random: Random): LineProblem {
  const things = shuffled(THINGS, random).slice(0, 2);
  const [first, second] = [at(things, 0), at(things, 1)];
  const line = (random: Random, slip: number): string => {
    const [a, b] = things.map((thing) => (random() < slip ? pick(THINGS, random) : thing));
    return `${FIRST_THE}${a}${pick(VERBS, random)}${THE}${b}.`;
  };
  const topics = `${FIRST_THE}${first}${AND}${second}.`;
  return {
    key: things.toSorted().join('').trim(),
    prompt: `${ASK}${first}${AND}${second}.`,
    things,
    line,
    solve(given, random) {
      // Haste would make the usual length too short for any thinking to fit a budget, and here it is not what fails.
      const style: Style = given === 'hasty' ? pick(['plain', 'thorough'] as const, random) : given;
      const reply = line(random, SLIP);
      const thinking = { terse: '', plain: topics, thorough: `${topics}\n${reply}` }[style];
      return [{ thinking: OPENINGS[style] + thinking, reply }];
    },
  };
}

export const lines: Kind = { words: [...THINGS, ...VERBS, ASK, AND, THE, FIRST_THE, NAMES_THE], draw: drawLine };
