/** Does the work for a key the first time that it is asked for, and gives every caller that outcome. */
export function once<Key, T extends object>(done: Map<Key, T>, key: Key, work: () => T): T {
  const outcome = done.get(key) ?? work();
  done.set(key, outcome);
  return outcome;
}
