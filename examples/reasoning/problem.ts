import { pick, type Random } from '@temperkit/core';

export interface Problem {
  question: string;
  answer: string;
  /** Two ways to think about it, so that a budget has lengths to choose between. */
  thinking: { full: string; terse: string };
}

export interface Task {
  /** The sizes that have demonstrations. */
  short: readonly [number, number];
  /** The sizes that RL gets, with their answers alone. */
  long: readonly [number, number];
  generate(size: number, random: Random): Problem;
}

/** The first wording half of the time, since it is the benchmark's, and otherwise any. */
export const wording = <T>(all: readonly [T, ...T[]], random: Random): T =>
  random() < 0.5 ? all[0] : pick(all, random);

export const yesOrNo = (isTrue: boolean): string => (isTrue ? 'Yes' : 'No');

/** The space makes a line's first word the same token as it is in the question, from which it can then be copied. */
export const inLines = (heading: string, lines: readonly string[]): string => [heading, ...lines].join('\n ');
