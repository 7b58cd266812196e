/** Errors that nothing catches, such as that of a forgotten `await`. Node would end the process on the spot. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { messageOf, TemperkitError } from '../errors.ts';
import { anySignal } from './at-once.ts';
import { onIdle } from './idle.ts';

/** Only to say whose error it was: nothing else depends on it. */
const origin = new AsyncLocalStorage<string>();

/** Runs a user's code, so that an uncaught error in whatever it starts is reported under `name`. */
export const traced = <T>(name: string, work: () => T): T => origin.run(name, work);

export class UncaughtError extends TemperkitError {}

const EVENTS = ['unhandledRejection', 'uncaughtException'] as const;
const watchers = new Set<AbortController>();

const listeners = EVENTS.map((event) => {
  const listener = (cause: unknown): void => {
    const name = origin.getStore();
    // A program that handles its own uncaught errors keeps those that are not known to be the run's.
    if (name === undefined && process.listenerCount(event) > 1) return;
    const what = event === 'unhandledRejection' ? 'a rejected promise that nothing awaited' : 'an uncaught error';
    const detail = (cause instanceof Error && cause.stack) || messageOf(cause);
    const message = `${name ? `${name} left` : 'There was'} ${what}: ${detail}\nFix that, then run again to resume.`;
    for (const watcher of watchers) watcher.abort(new UncaughtError(message, { cause }));
  };
  return [event, listener] as const;
});

export interface UncaughtWatch {
  /** Aborts at the first uncaught error, with a reason that names it. */
  signal: AbortSignal;
  close(): void;
}

export function watchUncaught(): UncaughtWatch {
  const watcher = new AbortController();
  if (watchers.size === 0) for (const [event, listener] of listeners) process.on(event, listener);
  watchers.add(watcher);
  return {
    signal: watcher.signal,
    close() {
      watchers.delete(watcher);
      if (watchers.size === 0) for (const [event, listener] of listeners) process.off(event, listener);
    },
  };
}

/** Runs `work` with a signal that also aborts where Node would exit, so that it can save what it has. */
export async function abortingBeforeExit<T>(
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const uncaught = watchUncaught();
  const idle = new AbortController();
  const stopWatching = onIdle(() => {
    stopWatching();
    const advice = 'Look for one in your own code, then run again to resume.';
    idle.abort(new TemperkitError(`The run waits for a promise that can never settle. ${advice}`));
  });
  const signal = anySignal(uncaught.signal, idle.signal, outer);
  try {
    const result = await work(signal);
    uncaught.signal.throwIfAborted();
    return result;
  } finally {
    stopWatching();
    uncaught.close();
  }
}
