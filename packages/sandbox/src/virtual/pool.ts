/** The threads that all virtual sandboxes of a process share. A sandbox holds one only while a command runs. */
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { MIB } from '../settings.ts';

/** More than the cores of a small machine, so that a few commands that sleep do not hold up the rest. */
const MAX_BUSY = Math.max(4, availableParallelism());
const IDLE_MS = 30_000;
/** The heap that the shell's own code needs. */
const BASE_HEAP_MIB = 64;

export interface Lease {
  worker: Worker;
  /** A paused command keeps its thread but gives up its turn, so that paused sandboxes cannot starve the others. */
  setPaused(paused: boolean): void;
  release(options: { reusable: boolean }): void;
}

function startWorker(heapMib: number): Worker {
  // The built entry, whether this module is ESM, CommonJS or source. The parent's loaders and flags do not apply.
  const entry = createRequire(import.meta.url).resolve('@temperkit/sandbox/worker');
  const resourceLimits = { maxOldGenerationSizeMb: heapMib, stackSizeMb: 32 };
  // Node keeps quiet about a library's deprecated calls only under node_modules, and the worker has its libraries inside it.
  return new Worker(entry, { execArgv: ['--no-deprecation'], env: {}, resourceLimits });
}

class Pool {
  readonly #idle = new Map<Worker, { heapMib: number; timer: NodeJS.Timeout }>();
  readonly #waiting = new Set<() => void>();
  readonly #busy = new Set<object>();

  /** Returns nothing if the signal aborts first. */
  async lease(memoryBytes: number, signal: AbortSignal): Promise<Lease | undefined> {
    const turn = {};
    if (!(await this.#waitFor(turn, signal))) return undefined;
    const heapMib = BASE_HEAP_MIB + Math.ceil(memoryBytes / MIB);
    let worker: Worker;
    try {
      worker = this.#take(heapMib);
    } catch (error) {
      this.#giveUp(turn);
      throw error;
    }
    return {
      worker,
      setPaused: (paused) => (paused ? this.#giveUp(turn) : void this.#busy.add(turn)),
      release: ({ reusable }) => {
        if (reusable) this.#keep(worker, heapMib);
        else void worker.terminate();
        this.#giveUp(turn);
      },
    };
  }

  #waitFor(turn: object, signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = () => {
        this.#waiting.delete(settle);
        signal.removeEventListener('abort', settle);
        if (!signal.aborted) this.#busy.add(turn);
        resolve(!signal.aborted);
      };
      if (signal.aborted || this.#busy.size < MAX_BUSY) return settle();
      this.#waiting.add(settle);
      signal.addEventListener('abort', settle);
    });
  }

  #giveUp(turn: object): void {
    this.#busy.delete(turn);
    const [next] = this.#waiting;
    if (this.#busy.size < MAX_BUSY) next?.();
  }

  #take(heapMib: number): Worker {
    for (const [worker, idle] of this.#idle) {
      if (idle.heapMib !== heapMib) continue;
      this.#forget(worker);
      worker.ref();
      return worker;
    }
    const worker = startWorker(heapMib);
    return worker.on('error', () => this.#forget(worker)).on('exit', () => this.#forget(worker));
  }

  #keep(worker: Worker, heapMib: number): void {
    const retire = (old: Worker) => {
      this.#forget(old);
      void old.terminate();
    };
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size >= MAX_BUSY) retire(oldest);
    worker.unref();
    this.#idle.set(worker, { heapMib, timer: setTimeout(retire, IDLE_MS, worker).unref() });
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#idle.get(worker)?.timer);
    this.#idle.delete(worker);
  }
}

export const pool = new Pool();
