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

interface Edition extends Published {
  folder: string;
  users: number;
}

/** A learner's weights, version by version. Each is kept for as long as it is the latest or a job still needs it. */
export class Publisher {
  readonly #model: Model;
  readonly #dispatcher: Dispatcher;
  #latest: Edition | undefined;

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
    const edition = this.#latest;
    if (!edition) throw new Error('weights are in use before they were published');
    edition.users++;
    return work(edition).finally(() => this.#release(edition));
  }

  async close(): Promise<void> {
    const edition = this.#latest;
    this.#latest = undefined;
    if (edition) await this.#release(edition);
  }

  async #release(edition: Edition): Promise<void> {
    if (--edition.users > 0) return;
    await rm(edition.folder, { recursive: true, force: true });
    await this.#dispatcher.forget(edition.weights.key);
  }
}
