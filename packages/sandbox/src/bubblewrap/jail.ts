import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { SandboxLimits } from '../settings.ts';
import { FD, jailArguments } from './arguments.ts';
import { HOST_PATH, jailUser } from './folders.ts';
import { continueFamily, memoryOfFamily, signal, stopFamily } from './processes.ts';

/**
 * Node's "pipes" are sockets, which cannot be opened as /dev/stdin or /dev/stderr, so `cat` puts real ones between.
 * The lifeline closes when this process dies, however it dies, and takes the jail along.
 */
const LAUNCHER = `
{ read -r _ <&${FD.lifeline}; kill -KILL 0; } & watcher=$!
exec ${FD.lifeline}<&-
{ cat 2>/dev/null | bwrap "$@" 2>&1 >&6 6>&- | cat >&2; } 6>&1 | cat
kill $watcher; wait`;

interface JailOptions {
  folder: string;
  limits: SandboxLimits;
  mounts?: Readonly<Record<string, string>>;
  command: string;
  stdin: string | Uint8Array;
  onOutput(stream: 'stdout' | 'stderr', chunk: Buffer): void;
}

/** One command in namespaces of its own. */
export class Jail {
  /** The exit code, once every process has gone. It rejects if the jail could not be built. */
  readonly ended: Promise<number | null>;
  readonly #started: Promise<unknown>;
  #init?: number;
  #killed = false;

  constructor({ folder, limits, mounts, command, stdin, onOutput }: JailOptions) {
    const child = spawn('/bin/bash', ['--norc', '-c', LAUNCHER, 'sandbox', ...jailArguments(folder, limits, mounts)], {
      ...jailUser(),
      cwd: '/',
      env: { PATH: HOST_PATH },
      detached: true,
      stdio: Array(FD.lifeline + 1).fill('pipe'),
    });
    const closed = once(child, 'close');
    let exitCode: number | undefined;
    let complaint = '';
    this.ended = closed.then(() => {
      if (exitCode === undefined && !this.#killed) throw new Error(complaint.trim() || 'bwrap was killed');
      return exitCode ?? null;
    });
    this.#started = this.ended.catch(() => {});
    if (child.pid === undefined) return;

    // A command need not read its input.
    const pipe = (fd: number) => (child.stdio[fd] as Duplex).on('error', () => {});
    pipe(0).end(stdin);
    pipe(FD.command).resume().end(command);
    pipe(FD.lifeline).resume();
    pipe(1).on('data', (chunk) => onOutput('stdout', chunk));
    pipe(2).on('data', (chunk) => {
      complaint = (complaint + chunk.subarray(0, 500)).slice(0, 500);
      onOutput('stderr', chunk);
    });
    const status = createInterface(pipe(FD.status)).on('line', (line) => {
      const [, key, value] = /"(child-pid|exit-code)": (\d+)/.exec(line) ?? [];
      if (key === 'exit-code') [exitCode, this.#init] = [Number(value), undefined];
      if (key === 'child-pid') this.#init = Number(value);
      if (this.#killed) this.kill();
    });
    child.on('exit', () => {
      this.#init = undefined;
      pipe(FD.lifeline).destroy();
    });
    this.#started = Promise.race([once(status, 'line'), this.#started]);
  }

  get memoryBytes(): number {
    return this.#init === undefined ? 0 : memoryOfFamily(this.#init);
  }

  kill(): void {
    this.#killed = true;
    if (this.#init !== undefined) signal(this.#init, 'SIGKILL');
  }

  async pause(): Promise<void> {
    await this.#started;
    if (this.#init !== undefined) await stopFamily(this.#init);
  }

  resume(): void {
    if (this.#init !== undefined) continueFamily(this.#init);
  }
}
