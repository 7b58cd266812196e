import { at, createRandom, deriveSeed, randomInt } from '@temperkit/core';
import { counting } from './counting.ts';
import { lies } from './lies.ts';
import { navigation } from './navigation.ts';
import type { Problem } from './problem.ts';

/** By their names in BIG-Bench Hard. */
export const TASKS = { object_counting: counting, web_of_lies: lies, navigate: navigation };

type Length = 'short' | 'long';
type Name = keyof typeof TASKS;
const EVENLY: Name[] = ['object_counting', 'web_of_lies', 'navigate'];
/** A chain of liars has no arithmetic, and is learned from fewer rows. */
const DEMONSTRATED: Name[] = [...EVENLY, 'object_counting', 'navigate'];

/** The files of the recipe, by name. No question is in two of them. */
export function buildDataset() {
  const seen = new Set<string>();
  function draw(split: string, count: number, [from, to]: [Length, Length], names = EVENLY) {
    const random = createRandom(deriveSeed('reasoning', split));
    return Array.from({ length: count }, (_, i) => {
      const task = at(names, i % names.length);
      const { generate, ...sizes } = TASKS[task];
      let problem: Problem;
      do problem = generate(randomInt(random, sizes[from][0], sizes[to][1]), random);
      while (seen.has(problem.question));
      seen.add(problem.question);
      return { ...problem, task };
    });
  }
  const answersOnly = (problems: ReturnType<typeof draw>) => problems.map(({ thinking: _, ...row }) => row);

  return {
    short: answersOnly(draw('short', 300, ['short', 'short'])),
    validation: answersOnly(draw('validation', 300, ['short', 'long'])),
    train: answersOnly(draw('train', 1500, ['long', 'long'])),
    // One word opens the terse style, so that a single token chooses it.
    sft: draw('sft', 2200, ['short', 'short'], DEMONSTRATED).flatMap(({ question, thinking, answer }, i) =>
      [`Quick ${thinking.terse}`, ...(i % 7 < 5 ? [thinking.full] : [])].map((reasoning) => ({
        question,
        reasoning,
        answer,
      })),
    ),
  };
}
