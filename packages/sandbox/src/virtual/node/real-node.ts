/** What the Node that runs this worker has, to tell a gap in the imitation from a mistake in a script. */
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const MODULES =
  'assert buffer console events fs fs/promises os path perf_hooks process readline timers timers/promises url util node:test';

// Read at the start: just-bash locks the loader and some globals while a command runs.
const MEMBERS = new Map([
  ['globalThis', Object.getOwnPropertyNames(globalThis)],
  ...MODULES.split(' ').map((name): [string, string[]] => [name, Object.keys(require(name))]),
]);

export const membersInNode = (name: string): string[] => MEMBERS.get(name) ?? [];

/** Gaps that show only as an error, which no hook reports. */
export function missingByOutput(output: string): string | undefined {
  if (output.includes('Maximum call stack size exceeded')) return 'a deep call stack';
  return /Could not find export '(\w+)' in module 'node:/.exec(output)?.[1];
}
