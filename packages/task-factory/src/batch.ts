/**
 * Keeps up to `room()` pieces of work under way, and yields the results in order.
 *
 * A failure is thrown only after the results before it, which can then be saved. Nothing is left running at the end.
 */
export async function* inOrder<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
  room: () => number = () => Number.POSITIVE_INFINITY,
): AsyncGenerator<Result> {
  const waiting = items[Symbol.iterator]();
  const started: Promise<Result>[] = [];
  let hasFailed = false;
  const noteFailure = (): void => {
    hasFailed = true;
  };
  try {
    for (;;) {
      while (!hasFailed && started.length < room()) {
        const next = waiting.next();
        if (next.done) break;
        const result = work(next.value);
        result.catch(noteFailure);
        started.push(result);
      }
      const first = started.shift();
      if (!first) return;
      yield await first;
    }
  } finally {
    await Promise.allSettled(started);
  }
}

export function* range(start: number, end: number): Generator<number> {
  for (let i = start; i < end; i++) yield i;
}
