import { createRandom, InputError, shuffled } from '@temperkit/core';

export interface SplitSizes {
  /** The least number of test problems. */
  test: number;
  /** About how many validation problems. */
  validation: number;
}

/** Fixed before any model saw the data. Changing it after seeing scores would be choosing the test set. */
const SPLIT_SEED = 0;

/** The fewest leading stories that hold `size` problems, and those left over. */
function takeUntil<S extends readonly unknown[]>(stories: readonly S[], size: number): [S[], S[]] {
  let count = 0;
  for (let total = 0; count < stories.length && total < size; count++) total += stories[count]?.length ?? 0;
  return [stories.slice(0, count), stories.slice(count)];
}

/**
 * Splits whole stories. The smallest are held out, because a score's interval is over stories and narrows with their
 * number; the seed breaks ties and deals the held-out stories between test and validation.
 */
export function splitStories<S extends readonly unknown[]>(
  stories: readonly S[],
  sizes: SplitSizes,
): { train: S[]; validation: S[]; test: S[] } {
  const random = createRandom(SPLIT_SEED);
  const smallestFirst = shuffled(stories, random).sort((a, b) => a.length - b.length);
  const [heldOut, train] = takeUntil(smallestFirst, sizes.test + sizes.validation);
  const [test, validation] = takeUntil(shuffled(heldOut, random), sizes.test);
  if (train.length === 0 || validation.length === 0) {
    throw new InputError(
      `${stories.flat().length} problems in ${stories.length} stories are too few to hold out ${sizes.test} for ` +
        `testing and ${sizes.validation} for validation. Give the whole of SVAMP.`,
    );
  }
  return { train, validation, test };
}
