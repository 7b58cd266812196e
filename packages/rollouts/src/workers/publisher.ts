import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Bundle, type Dispatcher, type Model, TemperkitError } from '@temperkit/core';
import type { RolloutJob } from './jobs.ts';

export interface Published {
  weights: RolloutJob['weights'];
  /** Absent where a server holds the weights. */
  bundle: Bundle | undefined;
}

interface Version extends Published {
  folder: string;
  users: number;
}

/** A learner's weights, version by version. Each is kept for as long as it is the latest or a job still needs it. */
export class Publisher {
  readonly #model: Model;
  readonly #dispatcher: Dispatcher;
  #latest: Version | undefined;

  constructor(model: Model, dispatcher: Dispatcher) {
    this.#model = model;
    this.#dispatcher = dispatcher;
  }

  /** Call it between steps. */
  async refresh(): Promise<void> {
    const { learner, version } = this.#model;
    if (this.#latest?.weights.version === version) return;
    if (!learner) throw new TemperkitError('Only a model that is being trained can be sent to workers.');
    const [key, folder] = [`v${version}-${randomUUID()}`, await mkdtemp(join(tmpdir(), 'temperkit-weights-'))];
    const directory = join(folder, 'weights');
    await this.close();
    this.#latest = { folder, users: 1, weights: { key, version }, bundle: { key, directory } };
    const { location } = await learner.save({ directory, optimizer: false });
    if (!existsSync(directory)) Object.assign(this.#latest, { weights: { key, version, location }, bundle: undefined });
  }

  async use<T>(work: (published: Published) => Promise<T>): Promise<T> {
    const held = this.#latest;
    if (!held) throw new Error('weights are in use before they were published');
    held.users++;
    return work(held).finally(() => this.#release(held));
  }

  async close(): Promise<void> {
    const held = this.#latest;
    this.#latest = undefined;
    if (held) await this.#release(held);
  }

  async #release(held: Version): Promise<void> {
    if (--held.users > 0) return;
    await rm(held.folder, { recursive: true, force: true });
    await this.#dispatcher.forget(held.weights.key);
  }
}
