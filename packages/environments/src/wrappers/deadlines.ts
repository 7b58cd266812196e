/**
 * Deadlines for calls into a user's code.
 *
 * Many calls start at once, and the code may queue them. So a call's time starts again whenever one that may have been
 * ahead of it ends. Time is counted in ticks of a timer, so that a process that was suspended is not late.
 */

import { createContext, Script } from 'node:vm';
import { TemperkitError } from '@temperkit/core';
import { onIdle, traced } from '@temperkit/core/node';

/** How long a call may go on once its signal has aborted, such as to close a world. */
export const GRACE_MS = 5000;
const WARN_AFTER_MS = 30_000;
/** A call that has been still for this long is named when the run stops. */
const NAME_AFTER_MS = 1000;
const MOST_WARNINGS = 3;
/** What `node:vm` is given. It goes by the clock, which runs on while a busy machine keeps the process waiting. */
const [LEAST_BLOCKING_MS, MOST_BLOCKING_MS] = [1000, 2 ** 32 - 1];

/** A call did not return. The message names it. */
export class DeadlineError extends TemperkitError {}

export interface DeadlineOptions {
  timeoutMs: number;
  /** What messages call that setting. */
  key: string;
  warn(message: string): void;
}

export interface CallOptions {
  /** The subject of a message about the call. */
  name: string;
  signal: AbortSignal | undefined;
  /** Its time does not run while this holds. */
  isWaiting?(): boolean;
}

interface Call extends CallOptions {
  wave: number;
  stillMs: number;
  abortedMs: number;
  isNamed: boolean;
  fail(error: unknown): void;
}

export class Deadlines {
  readonly #options: DeadlineOptions;
  readonly #tickMs: number;
  readonly #calls = new Set<Call>();
  readonly #context = createContext();
  readonly #script = new Script('work()');
  #timer: NodeJS.Timeout | undefined;
  #stopWatching: (() => void) | undefined;
  #wave = 0;
  #warnings = 0;

  constructor(options: DeadlineOptions) {
    this.#options = options;
    this.#tickMs = Math.min(250, Math.ceil(options.timeoutMs / 10));
  }

  /** Calls of one wave began before any of them had ended. A call may be queued behind its own wave or an earlier one. */
  get wave(): number {
    return this.#wave;
  }

  /** What `work` returns. It rejects if `work` is late, can never end, or outlasts its signal by the grace. */
  async run<T>(options: CallOptions, work: () => T | Promise<T>): Promise<T> {
    const { name, signal } = options;
    const call: Call = { ...options, wave: this.#wave, stillMs: 0, abortedMs: 0, isNamed: false, fail() {} };
    const onAbort = (): void => {
      if (call.stillMs >= NAME_AFTER_MS) this.#name(call);
    };
    if (this.#calls.size === 0) {
      this.#timer = setInterval(() => this.#tick(), this.#tickMs).unref();
      this.#stopWatching = onIdle(() => this.#failStuck());
    }
    this.#calls.add(call);
    signal?.addEventListener('abort', onAbort);
    try {
      return await new Promise<T>((resolve, reject) => {
        call.fail = reject;
        Promise.resolve(traced(name, () => this.#begin(name, work))).then(resolve, reject);
      });
    } finally {
      signal?.removeEventListener('abort', onAbort);
      this.#calls.delete(call);
      this.#wave++;
      for (const other of this.#calls) if (other.wave >= call.wave) other.stillMs = 0;
      if (this.#calls.size === 0) {
        clearInterval(this.#timer);
        this.#stopWatching?.();
      }
    }
  }

  /** No timer fires during an endless loop or a runaway regular expression, but `node:vm` can stop one. */
  #begin<T>(name: string, work: () => T): T {
    const { timeoutMs } = this.#options;
    if (timeoutMs > MOST_BLOCKING_MS) return work();
    this.#context.work = work;
    try {
      const timeout = Math.max(timeoutMs, LEAST_BLOCKING_MS);
      return this.#script.runInContext(this.#context, { timeout, displayErrors: false });
    } catch (error) {
      // It is an error of the script's own realm, and no instance of ours.
      throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? this.#late(name) : error;
    } finally {
      this.#context.work = undefined;
    }
  }

  #tick(): void {
    const { timeoutMs } = this.#options;
    for (const call of this.#calls) {
      call.stillMs = call.isWaiting?.() ? 0 : call.stillMs + this.#tickMs;
      if (call.signal?.aborted) {
        call.abortedMs += this.#tickMs;
        if (call.abortedMs < Math.min(GRACE_MS, timeoutMs)) continue;
        if (call.stillMs > 0) this.#name(call);
        call.fail(call.signal.reason);
      } else if (call.stillMs >= timeoutMs) call.fail(this.#late(call.name));
      else if (call.stillMs >= WARN_AFTER_MS) this.#name(call);
    }
  }

  #failStuck(): void {
    const [stuck] = this.#calls;
    if (stuck?.signal?.aborted && this.#warnings === 0) this.#name(stuck);
    stuck?.fail(new DeadlineError(`${stuck.name} waits for a promise that can never settle. Run again to resume.`));
  }

  #late(name: string): DeadlineError {
    const { timeoutMs, key } = this.#options;
    return new DeadlineError(
      `${name} did not return within ${timeoutMs / 1000} s. Run again to resume, and raise ${key} if it needs longer.`,
    );
  }

  #name(call: Call): void {
    if (call.isNamed) return;
    call.isNamed = true;
    if (this.#warnings++ < MOST_WARNINGS) this.#options.warn(`${call.name} has not returned.`);
  }
}
