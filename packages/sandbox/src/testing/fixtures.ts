import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { bubblewrapProblem, createSandbox, type Sandbox, type SandboxOptions } from '../index.ts';

/** Whether to skip the tests that need bubblewrap. Where TEMPERKIT_REQUIRE_TOOLS is 1 they run, and fail. */
export async function lacksBubblewrap(): Promise<boolean> {
  const problem = await bubblewrapProblem();
  if (!problem || process.env.TEMPERKIT_REQUIRE_TOOLS === '1') return false;
  console.warn(`Skipped: ${problem}`);
  return true;
}

export function closedAfterTest(sandbox: Sandbox): Sandbox {
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export const open = async (options?: SandboxOptions): Promise<Sandbox> => closedAfterTest(await createSandbox(options));

export const textOf = async (sandbox: Sandbox, path: string): Promise<string> =>
  new TextDecoder().decode(await sandbox.readFile(path));

/** A time for `sleep` that no other process on the machine has among its arguments. */
export const markedSeconds = (seconds: number): string => `${seconds}.000${Math.random().toFixed(9).slice(2)}`;

/** The states of the host's `sleep` processes that were given this time. */
export function sleepers(seconds: string): string[] {
  return (process.platform === 'linux' ? readdirSync('/proc') : []).flatMap((pid) => {
    try {
      if (readFileSync(`/proc/${pid}/cmdline`, 'utf8') !== `sleep\0${seconds}\0`) return [];
      return readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(2, 3);
    } catch {
      return [];
    }
  });
}
