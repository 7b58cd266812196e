import { createHash } from 'node:crypto';

/** Identifies a list of JSON values by their content. */
export function digest(values: Iterable<unknown>, replacer?: (key: string, value: unknown) => unknown): string {
  const hash = createHash('sha256');
  for (const value of values) hash.update(`${JSON.stringify(value, replacer)}\n`);
  return hash.digest('hex').slice(0, 16);
}
