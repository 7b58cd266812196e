export interface Peeked<T> {
  /** The first items: enough to reach the weight that was asked for, or all that there are. */
  head: T[];
  /** Every item, from the first. */
  all: AsyncIterable<T>;
}

/** Reads ahead in a stream without consuming it. */
export async function peek<T>(
  source: AsyncIterable<T>,
  weight: number,
  weigh: (item: T) => number,
): Promise<Peeked<T>> {
  const iterator = source[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let total = 0; total < weight; ) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
    total += weigh(next.value);
  }
  async function* all(): AsyncGenerator<T> {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, all: all() };
}
