/** Yields the work's results in order, with up to `width()` items under way. */
export async function* mapAhead<T, R>(
  items: AsyncIterable<T>,
  work: (item: T) => Promise<R>,
  width: () => number,
): AsyncGenerator<R> {
  const started: Promise<R>[] = [];
  for await (const item of items) {
    const result = work(item);
    // A failure is thrown when its turn comes.
    result.catch(() => undefined);
    if (started.push(result) >= width()) yield* started.splice(0, 1);
  }
  yield* started;
}
