import { deriveSeed, type Json, type Random, type Task } from '@temperkit/core';
import type { Split } from '@temperkit/pipeline';

/**
 * The ways in which demonstrations go about a task, and how common each is.
 *
 * The commonest is mostly wrong, so RL has something to find that greedy decoding does not. The others are right, at
 * three lengths, so budgets have something to trade.
 */
export const STYLES = { hasty: 0.46, terse: 0.02, plain: 0.1, thorough: 0.42 };
export type Style = keyof typeof STYLES;

export function drawStyle(random: Random): Style {
  let rest = random();
  for (const [style, share] of Object.entries(STYLES)) {
    rest -= share;
    if (rest < 0) return style as Style;
  }
  return 'thorough';
}

/** The token that thinking opens with. It is where a model chooses its style. */
export const OPENINGS: Record<Style, string> = {
  hasty: '',
  terse: 'Quickly: ',
  plain: 'In steps: ',
  thorough: 'In full: ',
};

/** One of the assistant's turns. A file is written with whichever tool the harness has for that. */
export type Move = { thinking: string } & (
  | { reply: string }
  | { tool: string; arguments: { readonly [key: string]: Json }; result: string }
  | { path: string; content: string }
);

export interface Problem {
  /** Equal for two problems that are at heart the same. It decides the split. */
  key: string;
  prompt: string;
  answer?: string;
  metadata?: Task['metadata'];
  solve(style: Style, random: Random): Move[];
}

export interface Kind {
  /** Its text that is one token each. */
  words: readonly string[];
  draw(random: Random): Problem;
}

/** A fifth of all keys are the test's and a tenth the validation's, so nothing that is trained on is ever evaluated. */
export function splitOf({ key }: Problem): Split {
  const tenth = deriveSeed('mini', key) % 10;
  return tenth < 2 ? 'test' : tenth < 3 ? 'validation' : 'train';
}

export function drawFrom(kind: Kind, split: Split, random: Random): Problem {
  for (;;) {
    const problem = kind.draw(random);
    if (splitOf(problem) === split) return problem;
  }
}

export function taskOf({ key, prompt, answer, metadata }: Problem): Task {
  return { id: key, messages: [{ role: 'user', content: prompt }], answer, metadata };
}
