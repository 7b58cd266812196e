/**
 * Real processes under bubblewrap. A sandbox is a folder on the host, and each command gets a new jail around it.
 *
 * It shares the host's kernel and shows the host's /usr. Total memory and disk are polled, so they can overshoot briefly.
 */
import { chmodSync, mkdirSync } from 'node:fs';
import type { Json } from '@temperkit/core';
import { type Contents, MOUNTS, totalCostOf, writeArchive } from '../archive.ts';
import type { Backend } from '../backend.ts';
import { type Execution, overLimit } from '../execution.ts';
import { fileError } from '../paths.ts';
import type { SandboxLimits } from '../settings.ts';
import { measureDisk } from './disk.ts';
import { handOver, makeFolder, removeFolder } from './folders.ts';
import { Jail } from './jail.ts';
import { pathOf, Workspace } from './workspace.ts';

const POLL_MS = 100;
/** A poll may take at most this share of the host's thread. */
const POLL_SHARE = 0.05;

class BubblewrapBackend implements Backend {
  readonly #folder: string;
  readonly #limits: SandboxLimits;
  readonly #workspace: Workspace;
  readonly #jails = new Set<Jail>();
  #usedBytes: number;
  #paused = false;

  constructor(folder: string, limits: SandboxLimits, contents: Contents) {
    this.#folder = folder;
    this.#limits = limits;
    this.#workspace = new Workspace(`${folder}/workspace`);
    for (const name of MOUNTS) {
      mkdirSync(`${folder}/${name}`);
      handOver(`${folder}/${name}`);
      new Workspace(`${folder}/${name}`).unpack(contents[name]);
    }
    this.#usedBytes = totalCostOf(contents);
    handOver(folder);
  }

  async exec(execution: Execution): Promise<number | null> {
    const { command, stdin, mounts, signal } = execution;
    const jail = this.#jail(command, stdin, (stream, chunk) => execution.write(stream, chunk), mounts);
    signal.addEventListener('abort', () => jail.kill());
    execution.begin();
    this.#jails.add(jail);
    const stopWatching = this.#watch(jail, execution);
    if (this.#paused) void jail.pause();
    const exitCode = await jail.ended.finally(() => {
      execution.end();
      stopWatching();
      this.#jails.delete(jail);
    });
    await this.#fitDisk(execution);
    return exitCode;
  }

  async readFile(path: string): Promise<Uint8Array> {
    return this.#workspace.read(path, this.#limits.diskBytes);
  }

  async writeFile(path: string, contents: Uint8Array): Promise<void> {
    const growth = this.#workspace.growthOf(path, contents.length);
    if (growth > 0 && this.#usedBytes + growth > this.#limits.diskBytes) throw fileError('EDQUOT', path);
    this.#workspace.write(path, contents);
    this.#usedBytes += growth;
  }

  async listFiles(directory: string): Promise<string[]> {
    const paths: string[] = [];
    this.#workspace.walk((found) => {
      const path = found.stats.isFile() && pathOf(found);
      if (path) paths.push(directory ? `${directory}/${path}` : path);
    }, directory);
    return paths;
  }

  async pause(): Promise<void> {
    this.#paused = true;
    await Promise.all(Array.from(this.#jails, (jail) => jail.pause()));
  }

  async resume(): Promise<void> {
    this.#paused = false;
    for (const jail of this.#jails) jail.resume();
  }

  async snapshot(): Promise<Json> {
    return writeArchive(this.#pack());
  }

  async fork(): Promise<Backend> {
    return openBubblewrap(this.#limits, this.#pack());
  }

  close(): Promise<void> {
    return removeFolder(this.#folder);
  }

  #pack(): Contents {
    const { diskBytes } = this.#limits;
    return { workspace: this.#workspace.pack(diskBytes), tmp: new Workspace(`${this.#folder}/tmp`).pack(diskBytes) };
  }

  #jail(command: string, stdin: string | Uint8Array, onOutput: Execution['write'], mounts?: Execution['mounts']): Jail {
    // An earlier command may have locked the workspace itself.
    chmodSync(this.#workspace.root, 0o755);
    return new Jail({ folder: this.#folder, limits: this.#limits, mounts, command, stdin, onOutput });
  }

  /** The kernel limits each process and each file. This limits their sums. */
  #watch(jail: Jail, execution: Execution): () => void {
    const { memoryBytes, diskBytes } = this.#limits;
    const isOverDisk = () => {
      try {
        return measureDisk(this.#folder, diskBytes).excess.length > 0;
      } catch {
        // The measurement at the command's end reports a lasting failure.
        return false;
      }
    };
    const poll = () => {
      const start = performance.now();
      if (!this.#paused && jail.memoryBytes > memoryBytes) execution.kill(overLimit('memory', memoryBytes));
      else if (!this.#paused && isOverDisk()) execution.kill(overLimit('disk', diskBytes));
      timer = setTimeout(poll, Math.max(POLL_MS, (performance.now() - start) / POLL_SHARE));
    };
    let timer = setTimeout(poll, POLL_MS);
    return () => clearTimeout(timer);
  }

  /** Takes back writes beyond the limit, so that the workspace can always be saved. A jail removes them: it cannot be led astray. */
  async #fitDisk(execution: Execution): Promise<void> {
    const { diskBytes } = this.#limits;
    const { usedBytes, excess } = measureDisk(this.#folder, diskBytes);
    this.#usedBytes = usedBytes;
    if (excess.length === 0) return;
    execution.kill(`${overLimit('disk', diskBytes)} The newest files were removed.`);
    const command = "find /workspace /tmp -type d ! -perm -700 -exec chmod u+rwx {} ';'; xargs -0 rm -rf --";
    await this.#jail(command, Buffer.concat(excess), () => {}).ended;
  }
}

export async function openBubblewrap(limits: SandboxLimits, contents: Contents): Promise<Backend> {
  const folder = makeFolder();
  try {
    return new BubblewrapBackend(folder, limits, contents);
  } catch (error) {
    await removeFolder(folder);
    throw error;
  }
}
