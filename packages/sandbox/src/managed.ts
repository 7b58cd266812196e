import {
  codeOf,
  type ExecOptions,
  type ExecResult,
  InputError,
  type Json,
  messageOf,
  OutageError,
  type Sandbox,
  TemperkitError,
} from '@temperkit/core';
import type { Backend } from './backend.ts';
import { Execution } from './execution.ts';
import { FILE_PROBLEMS, isFileProblem, workspacePath } from './paths.ts';
import type { SandboxKind, Settings } from './settings.ts';

/** Sorts a backend's error into the caller's mistakes and outages. */
export function blame(error: unknown, kind: SandboxKind, path?: string): Error {
  if (TemperkitError.is(error)) return error;
  const code = codeOf(error);
  if (path !== undefined && isFileProblem(code)) return new InputError(`${path || '.'}: ${FILE_PROBLEMS[code]}.`);
  return new OutageError(`The ${kind} sandbox failed: ${messageOf(error)}`, { cause: error });
}

/** What all kinds share: checks of arguments and state, the clock, and who is to blame for an error. */
export class ManagedSandbox implements Sandbox {
  readonly #backend: Backend;
  readonly #settings: Settings;
  readonly #running = new Map<Execution, Promise<unknown>>();
  #transition: Promise<unknown> = Promise.resolve();
  #paused = false;
  #closing?: Promise<void>;

  constructor(backend: Backend, settings: Settings) {
    this.#backend = backend;
    this.#settings = settings;
  }

  async exec(command: string, options: ExecOptions = {}): Promise<ExecResult> {
    const { limits } = this.#settings;
    const { timeoutMs = limits.timeoutMs, stdin = '', mounts = {}, signal } = options;
    if (typeof command !== 'string' || typeof stdin !== 'string') {
      throw new InputError('exec takes the command, and stdin if there is any, as strings.');
    }
    for (const [seen, source] of Object.entries(mounts)) {
      if (this.#settings.kind !== 'bubblewrap') throw new InputError('Only a bubblewrap sandbox has mounts.');
      if (!seen.startsWith('/') || !source.startsWith('/')) {
        throw new InputError(`The mount of ${source} at ${seen} needs two absolute paths.`);
      }
    }
    if (command.includes('\0')) throw new InputError('The command has a NUL character, which no shell accepts.');
    if (typeof timeoutMs !== 'number' || !(timeoutMs > 0)) {
      throw new InputError(`timeoutMs must be a number above 0, not ${timeoutMs}.`);
    }
    signal?.throwIfAborted();
    this.#requireRunning();

    const execution = new Execution(command, stdin, timeoutMs, limits.outputBytes, mounts);
    const abort = () => execution.kill();
    signal?.addEventListener('abort', abort);
    const exit = this.#call(() => this.#backend.exec(execution));
    this.#running.set(execution, exit);
    try {
      return execution.result(await exit);
    } finally {
      execution.end();
      this.#running.delete(execution);
      signal?.removeEventListener('abort', abort);
      signal?.throwIfAborted();
    }
  }

  async readFile(path: string): Promise<Uint8Array> {
    this.#requireRunning();
    return this.#call(() => this.#backend.readFile(workspacePath(path)), path);
  }

  async writeFile(path: string, contents: string | Uint8Array): Promise<void> {
    this.#requireRunning();
    if (typeof contents !== 'string' && !(contents instanceof Uint8Array)) {
      throw new InputError(`${path}: a file's contents must be a string or a Uint8Array.`);
    }
    const bytes = typeof contents === 'string' ? new TextEncoder().encode(contents) : new Uint8Array(contents);
    return this.#call(() => this.#backend.writeFile(workspacePath(path), bytes), path);
  }

  async listFiles(directory = '.'): Promise<string[]> {
    this.#requireRunning();
    return (await this.#call(() => this.#backend.listFiles(workspacePath(directory)), directory)).sort();
  }

  pause(): Promise<void> {
    return this.#inTurn(() => this.#setPaused(true));
  }

  resume(): Promise<void> {
    return this.#inTurn(() => this.#setPaused(false));
  }

  snapshot(): Promise<Json> {
    return this.#inTurn(() => this.#backend.snapshot());
  }

  fork(): Promise<Sandbox> {
    return this.#inTurn(async () => new ManagedSandbox(await this.#backend.fork(), this.#settings));
  }

  close(): Promise<void> {
    this.#closing ??= this.#call(async () => {
      await this.#transition;
      for (const execution of this.#running.keys()) execution.kill();
      await Promise.allSettled(this.#running.values());
      await this.#backend.close();
    });
    return this.#closing;
  }

  async #setPaused(paused: boolean): Promise<void> {
    if (paused === this.#paused) return;
    await (paused ? this.#backend.pause() : this.#backend.resume());
    this.#paused = paused;
    for (const execution of this.#running.keys()) execution.setPaused(paused);
  }

  /** Changes of state happen one at a time, in the order asked. */
  async #inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#requireOpen();
    const done = this.#transition.then(() => this.#call(work));
    this.#transition = done.catch(() => {});
    return done;
  }

  async #call<T>(work: () => Promise<T>, path?: string): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw blame(error, this.#settings.kind, path);
    }
  }

  #requireOpen(): void {
    if (this.#closing) throw new TemperkitError('The sandbox is closed.');
  }

  #requireRunning(): void {
    this.#requireOpen();
    if (this.#paused) throw new TemperkitError('The sandbox is paused. Call resume() first.');
  }
}
