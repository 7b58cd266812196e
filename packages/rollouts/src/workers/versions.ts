import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckpointRef, JobContext, Model } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { RolloutJob } from './jobs.ts';

interface Held {
  model: Promise<Model>;
  directory: string;
  users: number;
}

/** A worker's open models: those that jobs are using, and the one asked for last. */
export class Versions {
  readonly #scratch: string;
  readonly #open: (checkpoint: CheckpointRef) => Promise<Model>;
  readonly #held = new Map<string, Held>();
  #latest: string | undefined;
  #fetches = 0;

  constructor(scratch: string, open: (checkpoint: CheckpointRef) => Promise<Model>) {
    this.#scratch = scratch;
    this.#open = open;
  }

  async use<T>(weights: RolloutJob['weights'], { fetch }: JobContext, work: (model: Model) => Promise<T>): Promise<T> {
    const { key, version, location } = weights;
    let held = this.#held.get(key);
    if (!held) {
      const directory = join(this.#scratch, digest([key, this.#fetches++]));
      const fetched = location ? Promise.resolve() : fetch(directory);
      held = {
        directory,
        users: 0,
        model: fetched.then(() => this.#open({ location: location ?? directory, version })),
      };
      this.#held.set(key, held);
    }
    this.#latest = key;
    held.users++;
    try {
      return await work(await held.model);
    } catch (error) {
      // Weights that failed to come must be fetched anew.
      if (this.#latest === key) this.#latest = undefined;
      throw error;
    } finally {
      held.users--;
      await this.#sweep();
    }
  }

  close(): Promise<void> {
    this.#latest = undefined;
    return this.#sweep();
  }

  async #sweep(): Promise<void> {
    for (const [key, { users, model, directory }] of this.#held) {
      if (users > 0 || key === this.#latest) continue;
      this.#held.delete(key);
      await (await model.catch(() => undefined))?.close();
      await rm(directory, { recursive: true, force: true });
    }
  }
}
