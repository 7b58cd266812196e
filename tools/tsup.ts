import type { Options } from 'tsup';

/** The build that every library shares: ESM and CommonJS from the same entry points. */
export function library(entry: string[]): Options {
  return { entry, format: ['esm', 'cjs'], target: 'node20', shims: true, sourcemap: true, clean: true, silent: true };
}
