import type { SandboxLimits } from '../settings.ts';
import type { Change, Directory } from './tree.ts';

export interface Job {
  command: string;
  stdin: string;
  root: Directory;
  freeBytes: number;
  limits: SandboxLimits;
  control: SharedArrayBuffer;
}

export interface Outcome {
  /** Each at most one byte over the limit. */
  stdout: Uint8Array;
  stderr: Uint8Array;
  exitCode: number;
  outOfMemory: boolean;
  missing?: string;
  changes: Change[];
}

export type FromWorker = 'started' | Outcome;

const [RUNNING, PAUSED, STOPPED] = [0, 1, 2];

/** Pauses and stops a command through shared memory, which reaches a worker that is too busy to read messages. */
export class Control {
  readonly #state: Int32Array;
  readonly #deadlines: { at: number; expiry: AbortController }[] = [];

  constructor(readonly buffer = new SharedArrayBuffer(4)) {
    this.#state = new Int32Array(buffer);
  }

  setPaused(paused: boolean): void {
    Atomics.compareExchange(this.#state, 0, paused ? RUNNING : PAUSED, paused ? PAUSED : RUNNING);
    Atomics.notify(this.#state, 0);
  }

  stop(): void {
    Atomics.store(this.#state, 0, STOPPED);
    Atomics.notify(this.#state, 0);
  }

  /** In the worker: blocks while the command is paused, then says whether it has been stopped. */
  isStopped(): boolean {
    while (Atomics.load(this.#state, 0) === PAUSED) Atomics.wait(this.#state, 0, PAUSED);
    for (const { at, expiry } of this.#deadlines) if (performance.now() >= at) expiry.abort();
    return Atomics.load(this.#state, 0) === STOPPED;
  }

  /** In the worker: the same, for the innermost part that has a time limit. */
  checkpoint(): boolean {
    return this.isStopped() || this.#deadlines.some(({ expiry }) => expiry.signal.aborted);
  }

  /** In the worker: runs part of a command under a time limit of its own. */
  async within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const expiry = new AbortController();
    this.#deadlines.push({ at: performance.now() + ms, expiry });
    try {
      return await work(expiry.signal);
    } finally {
      this.#deadlines.pop();
    }
  }

  /** In the worker: blocks for a time, or until the command must end. */
  sleep(ms: number): void {
    const until = Math.min(performance.now() + ms, ...this.#deadlines.map(({ at }) => at));
    while (!this.checkpoint() && performance.now() < until) {
      Atomics.wait(this.#state, 0, RUNNING, until - performance.now());
    }
  }
}
