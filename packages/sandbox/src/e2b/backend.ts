/**
 * A virtual machine on E2B or AgentENV, without internet access.
 *
 * The limits are set inside the machine, so a command that is root there can lift them. The machine is the boundary.
 */
import { randomUUID } from 'node:crypto';
import type { Json } from '@temperkit/core';
import type { CommandHandle } from 'e2b';
import { z } from 'zod';
import { type Contents, readArchive, writeArchive } from '../archive.ts';
import type { Backend } from '../backend.ts';
import type { Execution } from '../execution.ts';
import { fileError, isFileProblem, linkError } from '../paths.ts';
import { e2bSettingsOf, MAX_TIMEOUT_MS, type SandboxLimits, type Settings } from '../settings.ts';
import { downloadFiles, uploadFiles } from './files.ts';
import { connectServer, type Machine, type Server } from './machine.ts';
import * as scripts from './scripts.ts';

/** How long a command has to stop when told, before its supervisor is killed. */
const GRACE_MS = 3000;

const snapshotSchema = z.object({ formatVersion: z.literal(1), kind: z.literal('e2b'), id: z.string().min(1) });

class E2bBackend implements Backend {
  readonly #server: Server;
  readonly #machine: Machine;
  readonly #limits: SandboxLimits;
  /** Counts pauses, snapshots and forks. Each freezes the machine, and may drop its streams. */
  #freezes = 0;
  #pause?: { over: Promise<void>; end(): void };
  #frozen: Promise<unknown> = Promise.resolve();

  constructor(server: Server, machine: Machine, limits: SandboxLimits) {
    this.#server = server;
    this.#machine = machine;
    this.#limits = limits;
  }

  async exec(execution: Execution): Promise<number | null> {
    const { commands, files } = this.#machine;
    const folder = `/tmp/.temperkit-${randomUUID()}`;
    const inputs = { command: execution.command, stdin: execution.stdin };
    await Promise.all([
      this.#machine.setTimeout(Math.min(execution.timeoutMs, MAX_TIMEOUT_MS) + this.#server.idleMs),
      files.write(Object.entries(inputs).map(([name, data]) => ({ path: `${folder}/${name}`, data }))),
    ]);
    const script = scripts.superviseScript(folder, this.#limits);
    const freezes = this.#freezes;
    const handle = await commands.run(script, { background: true, stdin: true, timeoutMs: 0 });
    execution.begin();
    await this.#follow(handle, freezes, execution.signal);
    execution.end();
    if (!(await this.#thawed(execution.signal))) return null;

    const { stdout } = await commands.run(scripts.collectScript(folder));
    const [code = '', out = '', err = ''] = stdout.split('\n').slice(-4);
    execution.write('stdout', Buffer.from(out, 'base64'));
    execution.write('stderr', Buffer.from(err, 'base64'));
    return /^\d+$/.test(code) ? Number(code) : null;
  }

  async readFile(path: string): Promise<Uint8Array> {
    const [real = ''] = await this.#ask(scripts.beforeReadScript(path, this.#limits.diskBytes), path);
    return this.#machine.files.read(real, { format: 'bytes' });
  }

  async writeFile(path: string, contents: Uint8Array): Promise<void> {
    if (contents.length > this.#limits.diskBytes) throw fileError('EDQUOT', path);
    const [real = ''] = await this.#ask(scripts.beforeWriteScript(path), path);
    await this.#machine.files.write(real, contents.slice().buffer);
  }

  async listFiles(directory: string): Promise<string[]> {
    const names = await this.#ask(scripts.listScript(directory), directory);
    return names.filter(Boolean).map((name) => (directory ? `${directory}/${name}` : name));
  }

  async pause(): Promise<void> {
    await this.#freeze(async () => {
      await this.#machine.pause();
      let end = () => {};
      const over = new Promise<void>((resolve) => {
        end = resolve;
      });
      this.#pause = { over, end };
    });
  }

  async resume(): Promise<void> {
    await this.#server.wake(this.#machine);
    this.#pause?.end();
    this.#pause = undefined;
  }

  async snapshot(): Promise<Json> {
    if (this.#server.snapshot !== 'machine') {
      return writeArchive(await this.#checkpoint(() => downloadFiles(this.#machine, this.#limits.diskBytes)));
    }
    const { snapshotId } = await this.#checkpoint(() => this.#machine.createSnapshot());
    return { formatVersion: 1, kind: 'e2b', id: snapshotId };
  }

  async fork(): Promise<Backend> {
    const [child] = await this.#checkpoint(() => this.#machine.fork({ count: 1, timeoutMs: this.#server.idleMs }));
    if (!child || child instanceof Error) throw child ?? new Error('the server made no fork');
    return new E2bBackend(this.#server, child, this.#limits);
  }

  async close(): Promise<void> {
    await this.#machine.kill();
  }

  /** Waits for a supervisor's end, through any number of freezes. */
  async #follow(first: CommandHandle, freezesAtStart: number, signal: AbortSignal): Promise<void> {
    const { commands } = this.#machine;
    const { CommandExitError, NotFoundError } = this.#server.sdk;
    let handle: CommandHandle | undefined = first;
    let grace: NodeJS.Timeout | undefined;
    let abandon = () => {};
    const abandoned = new Promise<void>((resolve) => {
      abandon = resolve;
    });
    const stop = () => {
      // A paused machine receives this once it resumes. It fails if the command has ended by itself.
      void this.#thawed()
        .then(() => commands.sendStdin(first.pid, '\n'))
        .catch(() => {});
      grace = setTimeout(() => {
        commands.kill(first.pid).catch(() => {});
        abandon();
      }, GRACE_MS);
    };
    if (signal.aborted) stop();
    else signal.addEventListener('abort', stop);
    try {
      for (let freezes = freezesAtStart; ; ) {
        try {
          handle ??= await commands.connect(first.pid, { timeoutMs: 0 });
          await Promise.race([handle.wait(), abandoned]);
          return;
        } catch (error) {
          if (error instanceof CommandExitError || (!handle && error instanceof NotFoundError)) return;
          if (freezes === this.#freezes) throw error;
          if (!(await this.#thawed(signal))) return;
          [handle, freezes] = [undefined, this.#freezes];
        }
      }
    } finally {
      clearTimeout(grace);
      signal.removeEventListener('abort', stop);
      await handle?.disconnect();
    }
  }

  /** Waits until the machine runs. False if the signal aborts while it is paused. */
  async #thawed(signal?: AbortSignal): Promise<boolean> {
    await this.#frozen;
    if (this.#pause && !signal?.aborted) {
      await Promise.race([this.#pause.over, new Promise((resolve) => signal?.addEventListener('abort', resolve))]);
    }
    return !this.#pause;
  }

  #freeze<T>(work: () => Promise<T>): Promise<T> {
    this.#freezes++;
    const done = work();
    this.#frozen = done.catch(() => {});
    return done;
  }

  /** The server copies only a machine that runs, so a paused one is woken for the moment. */
  #checkpoint<T>(work: () => Promise<T>): Promise<T> {
    return this.#freeze(async () => {
      if (!this.#pause) return work();
      await this.#server.wake(this.#machine);
      return work().finally(() => this.#machine.pause());
    });
  }

  async #ask(script: string, path: string): Promise<string[]> {
    const [{ stdout }] = await Promise.all([
      this.#machine.commands.run(script),
      this.#machine.setTimeout(this.#keepMs),
    ]);
    // A login script may have printed something first.
    const [, status, ...fields] = stdout.split('\0');
    if (status === 'outside') throw linkError(path);
    if (isFileProblem(status)) throw fileError(status, path);
    if (status !== 'ok') throw new Error(`a file operation answered ${JSON.stringify(stdout.slice(0, 200))}`);
    return fields;
  }

  get #keepMs(): number {
    return this.#server.idleMs + Math.min(this.#limits.timeoutMs, MAX_TIMEOUT_MS);
  }
}

export async function openE2b(settings: Settings, snapshot: Json | undefined): Promise<Backend> {
  const saved = snapshotSchema.safeParse(snapshot).data;
  const contents: Contents | undefined =
    saved || snapshot === undefined ? undefined : readArchive(snapshot, settings.limits);
  const e2b = e2bSettingsOf(settings);
  const server = await connectServer(e2b);
  const machine = await server.start(saved?.id ?? e2b.template);
  try {
    if (!saved) {
      const uid = (await machine.commands.run('id -u')).stdout.trim().split('\n').at(-1) ?? '';
      await machine.commands.run(scripts.prepareScript(uid), { user: 'root' });
    }
    if (contents) await uploadFiles(machine, contents);
    return new E2bBackend(server, machine, settings.limits);
  } catch (error) {
    await machine.kill().catch(() => {});
    throw error;
  }
}
