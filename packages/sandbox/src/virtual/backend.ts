/**
 * A sandbox that is a tree in memory. Commands run one at a time, each in a worker on a copy of the tree, and their
 * changes come back when they end.
 *
 * It does not protect against a flaw in just-bash, which runs in this process.
 */
import type { Worker } from 'node:worker_threads';
import { codeOf, type Json } from '@temperkit/core';
import { type Contents, MOUNTS, writeArchive } from '../archive.ts';
import type { Backend } from '../backend.ts';
import { type Execution, overLimit } from '../execution.ts';
import { fileError, namesIn, WORKSPACE, withinWorkspace } from '../paths.ts';
import type { SandboxLimits } from '../settings.ts';
import { FileSystem } from './file-system.ts';
import { type Lease, pool } from './pool.ts';
import { Control, type FromWorker, type Job, type Outcome } from './protocol.ts';
import { descendants, entriesUnder, newDirectory, Tree } from './tree.ts';

/** How long a command has to stop by itself, and so keep its output and its writes, before its thread is terminated. */
const GRACE_MS = 500;

/** Returns nothing if the thread had to be given up. */
function runIn(worker: Worker, job: Job, control: Control, execution: Execution): Promise<Outcome | undefined> {
  const { signal } = execution;
  let cleanUp = () => {};
  return new Promise<Outcome | undefined>((resolve, reject) => {
    let grace: NodeJS.Timeout | undefined;
    const onAbort = () => {
      control.stop();
      // After this turn's messages, in case it was this thread that was slow.
      grace = setTimeout(() => setImmediate(resolve, undefined), GRACE_MS);
    };
    const onMessage = (message: FromWorker) => (message === 'started' ? execution.begin() : resolve(message));
    const onError = (error: Error) => {
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') return reject(error);
      execution.kill(overLimit('memory', job.limits.memoryBytes));
      resolve(undefined);
    };
    const onExit = (code: number) => reject(new Error(`its worker exited with code ${code}`));
    cleanUp = () => {
      clearTimeout(grace);
      signal.removeEventListener('abort', onAbort);
      worker.off('message', onMessage).off('error', onError).off('exit', onExit);
    };
    worker.on('message', onMessage).on('error', onError).on('exit', onExit).postMessage(job);
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort);
  }).finally(() => cleanUp());
}

class VirtualBackend implements Backend {
  readonly #files: FileSystem;
  readonly #limits: SandboxLimits;
  #queue: Promise<unknown> = Promise.resolve();
  #current?: { control: Control; lease: Lease };
  #paused = false;

  constructor(tree: Tree, limits: SandboxLimits) {
    this.#files = new FileSystem(tree);
    this.#limits = limits;
  }

  exec(execution: Execution): Promise<number | null> {
    return new Promise((resolve, reject) => {
      const leaveQueue = () => resolve(null);
      execution.signal.addEventListener('abort', leaveQueue);
      this.#inTurn(() => {
        execution.signal.removeEventListener('abort', leaveQueue);
        return this.#run(execution);
      }).then(resolve, reject);
    });
  }

  async readFile(path: string): Promise<Uint8Array> {
    return this.#files.read(this.#locate(path)).slice();
  }

  writeFile(path: string, contents: Uint8Array): Promise<void> {
    return this.#inTurn(async () => {
      const real = this.#locate(path);
      this.#files.makeDirectories(namesIn(real).slice(0, -1));
      this.#files.write(real, contents);
    });
  }

  async listFiles(directory: string): Promise<string[]> {
    const node = this.#files.stat(this.#locate(directory));
    if (node.type !== 'directory') throw fileError('ENOTDIR', directory);
    const found = [...descendants(node, directory && `${directory}/`)];
    return found.filter(([, { type }]) => type === 'file').map(([path]) => path);
  }

  async pause(): Promise<void> {
    this.#setPaused(true);
  }

  async resume(): Promise<void> {
    this.#setPaused(false);
  }

  async snapshot(): Promise<Json> {
    const under = (path: string) => entriesUnder(this.#files.stat(path));
    return writeArchive({ workspace: under(WORKSPACE), tmp: under('/tmp') });
  }

  async fork(): Promise<Backend> {
    return new VirtualBackend(this.#files.tree.fork(), this.#limits);
  }

  async close(): Promise<void> {
    await this.#queue;
    for (const name of MOUNTS) this.#files.tree.set([name], undefined);
  }

  async #run(execution: Execution): Promise<number | null> {
    const limits = this.#limits;
    const lease = await pool.lease(limits.memoryBytes, execution.signal);
    if (!lease) return null;
    const { tree } = this.#files;
    const { command, stdin } = execution;
    const control = new Control();
    this.#current = { control, lease };
    this.#setPaused(this.#paused);
    let outcome: Outcome | undefined;
    try {
      const job = { command, stdin, root: tree.share(), freeBytes: tree.freeBytes, limits, control: control.buffer };
      outcome = await runIn(lease.worker, job, control, execution);
    } finally {
      this.#current = undefined;
      lease.release({ reusable: outcome?.outOfMemory === false });
    }
    if (!outcome) return null;
    tree.apply(outcome.changes);
    execution.missing = outcome.missing;
    execution.write('stdout', outcome.stdout);
    execution.write('stderr', outcome.stderr);
    return outcome.exitCode;
  }

  #setPaused(paused: boolean): void {
    this.#paused = paused;
    this.#current?.control.setPaused(paused);
    this.#current?.lease.setPaused(paused);
  }

  #locate(path: string): string {
    return [WORKSPACE, ...withinWorkspace(this.#files.resolve(`${WORKSPACE}/${path}`), path)].join('/');
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }
}

export function openVirtual(limits: SandboxLimits, contents: Contents): Backend {
  const root = newDirectory(0o755, new Map(MOUNTS.map((name) => [name, newDirectory()])));
  const tree = new Tree(root, limits.diskBytes);
  for (const mount of MOUNTS) {
    for (const { path, ...entry } of contents[mount]) {
      tree.set([mount, ...namesIn(path)], entry.type === 'directory' ? { ...entry, children: new Map() } : entry);
    }
  }
  return new VirtualBackend(tree, limits);
}
