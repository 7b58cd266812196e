import { once } from 'node:events';
import { constants } from 'node:os';

/** Under `npm run`, one Ctrl-C arrives twice: from the terminal, and again from npm. */
const ECHO_MS = 300;

/** The reason with which work is aborted. The exit code is the shell's for that signal. */
export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: 'SIGINT' | 'SIGTERM') {
    super('Stopped.');
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Aborts at the first Ctrl-C or SIGTERM, so that work can be saved. The second ends the process at once. */
export function watchInterrupts(say: (line: string) => void): AbortSignal {
  const controller = new AbortController();
  let first = 0;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (!controller.signal.aborted) {
        first = performance.now();
        say('Stopping. Press Ctrl-C again to stop at once.');
        controller.abort(new Interrupted(name));
      } else if (performance.now() - first > ECHO_MS) {
        // Unlike process.exit, the signal's default action does not wait for a busy worker thread.
        process.removeAllListeners(name).kill(process.pid, name);
      }
    });
  }
  return controller.signal;
}

/** Rejects with the signal's reason. It is for a command that serves, or to race a user's code that may never return. */
export async function untilInterrupted(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}
