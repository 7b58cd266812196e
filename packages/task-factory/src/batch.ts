/**
 * Starts all the work at once, and yields the results in order.
 *
 * A failure is thrown only after the results before it, which can then be saved, and once nothing is still running.
 */
export async function* inOrder<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  for (const outcome of await Promise.allSettled(items.map(work))) {
    if (outcome.status === 'rejected') throw outcome.reason;
    yield outcome.value;
  }
}

export const range = (start: number, length: number): number[] => Array.from({ length }, (_, i) => start + i);
