/** `Promise.all`, but it waits for the rest after a failure, so that each has closed its world. */
export async function allOnceEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
