import { at } from '@temperkit/core';

const SAME_STORY = 0.3;

/** Words that say nothing about which story this is. */
export const FUNCTION_WORDS: ReadonlySet<string> = new Set(
  `a about after all also an and are as at be been before but by can could did do does each for from had has have he her
  him his how if in into is it its many more much now of off on or out s she so some than that the their them then there
  these they this those to up was we were what when which while who will with would you your`.split(/\s+/),
);

function contentWords(text: string): Set<string> {
  return new Set((text.toLowerCase().match(/[a-z]+/g) ?? []).filter((word) => !FUNCTION_WORDS.has(word)));
}

function jaccard(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size + b.size - shared);
}

/**
 * Groups problems that are variants of one story: those joined by a chain of bodies with similar content words.
 *
 * SVAMP was made by varying a few seed problems, and doesn't say which. A split by row, or even by body, would leave
 * most test problems with a near twin in training.
 */
export function groupStories<T extends { body: string }>(problems: readonly T[]): T[][] {
  const words = problems.map(({ body }) => contentWords(body));
  const unplaced = new Set(problems.keys());
  const stories: T[][] = [];
  for (const first of unplaced) {
    unplaced.delete(first);
    const members = [first];
    for (const member of members) {
      for (const other of unplaced) {
        if (jaccard(at(words, member), at(words, other)) >= SAME_STORY) {
          unplaced.delete(other);
          members.push(other);
        }
      }
    }
    stories.push(members.sort((a, b) => a - b).map((index) => at(problems, index)));
  }
  return stories;
}
