import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf, TemperkitError } from '@temperkit/core';
import type { RuntimeOptions, Settings } from '../options.ts';
import { type Calls, type FromWorker, fromWire, type ToWorker } from './protocol.ts';

export interface CallOptions {
  signal?: AbortSignal;
  onToken?: (token: number) => void;
}

interface Pending extends CallOptions {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Calls into the engine's worker. The worker keeps the process alive only while a call is under way. */
export class Connection {
  readonly #worker: Worker;
  readonly #onDownload: RuntimeOptions['onDownload'];
  readonly #pending = new Map<number, Pending>();
  /** One listener a signal, however many calls share it. */
  readonly #watched = new WeakSet<AbortSignal>();
  #outbox: ToWorker[] = [];
  #nextId = 0;
  #ended: Error | undefined;

  constructor(settings: Settings, onDownload: RuntimeOptions['onDownload']) {
    this.#onDownload = onDownload;
    // The built entry, whether this module is ESM, CommonJS or source. The parent's loaders and flags do not apply.
    const entry = createRequire(import.meta.url).resolve('@temperkit/engine/worker');
    this.#worker = new Worker(entry, { workerData: settings, execArgv: [] });
    this.#worker.on('message', (message: FromWorker) => this.#receive(message));
    this.#worker.on('error', (cause) =>
      this.#end(new TemperkitError(`The engine stopped: ${messageOf(cause)}`, { cause })),
    );
    this.#worker.on('exit', () => this.#end(new TemperkitError('The engine stopped.')));
    this.#worker.unref();
  }

  get open(): boolean {
    return this.#ended === undefined;
  }

  call<Name extends keyof Calls>(
    name: Name,
    argument: Calls[Name][0],
    options: CallOptions = {},
  ): Promise<Calls[Name][1]> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const id = this.#nextId++;
      // Copied now, so that the caller may reuse its arrays, and so that what cannot be copied fails this call alone.
      this.#send({ id, name, argument: structuredClone(argument) });
      this.#pending.set(id, { ...options, resolve: resolve as Pending['resolve'], reject });
      this.#worker.ref();
      if (options.signal) this.#watch(options.signal, id);
    });
  }

  async close(): Promise<void> {
    this.#end(new InputError('The runtime is closed.'));
    this.#worker.ref();
    await this.#worker.terminate();
  }

  #watch(signal: AbortSignal, id: number): void {
    if (signal.aborted) this.#send({ id, abort: true });
    if (signal.aborted || this.#watched.has(signal)) return;
    this.#watched.add(signal);
    const abortAll = (): void => {
      for (const [other, call] of this.#pending) if (call.signal === signal) this.#send({ id: other, abort: true });
    };
    signal.addEventListener('abort', abortAll, { once: true });
  }

  /** The calls of one turn of the event loop travel together, so that they start in the same batch. */
  #send(message: ToWorker): void {
    if (this.#outbox.push(message) > 1) return;
    setImmediate(() => {
      this.#worker.postMessage(this.#outbox);
      this.#outbox = [];
    });
  }

  #receive(message: FromWorker): void {
    if ('download' in message) {
      this.#onDownload?.(message.download);
      return;
    }
    const call = this.#pending.get(message.id);
    if (!call) return;
    try {
      if ('token' in message) {
        call.onToken?.(message.token);
        return;
      }
      if ('error' in message) call.reject(fromWire(message.error));
      else call.resolve(message.result);
    } catch (error) {
      // The caller's own callback threw: that ends its request, and nobody else's.
      this.#send({ id: message.id, abort: true });
      call.reject(error);
    }
    this.#pending.delete(message.id);
    if (this.#pending.size === 0) this.#worker.unref();
  }

  #end(reason: Error): void {
    this.#ended ??= reason;
    for (const call of this.#pending.values()) call.reject(this.#ended);
    this.#pending.clear();
  }
}
