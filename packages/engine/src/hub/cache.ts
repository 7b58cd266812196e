import { existsSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CachedRepository } from '@temperkit/hub/internal';
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS, SHARD_INDEX, SMALL_FILES, shardsOf, WEIGHTS } from './repository.ts';

/** A model in huggingface_hub's cache, which has an empty file in `.no_exist/COMMIT/` for each that the commit lacks. */
export class CachedModel extends CachedRepository {
  readonly #name: string;

  constructor(cache: string, name: string) {
    super(cache, 'model', name);
    this.#name = name;
  }

  /** Whether the model can be opened. Other clients fetch single files, so a snapshot may hold any part of it. */
  canOpen(commit: string, weights: boolean): boolean {
    const has = (file: string): boolean => existsSync(join(this.snapshot(commit), file));
    if (has(ADAPTER_CONFIG) && (!weights || has(ADAPTER_WEIGHTS))) return true;
    if (!has('config.json')) return false;
    if (!weights || has(WEIGHTS)) return true;
    return has(SHARD_INDEX) && this.shards(commit).every(has);
  }

  /** Whether the hub has nothing to add. */
  isComplete(commit: string, weights: boolean): boolean {
    const isSettled = (file: string): boolean =>
      [this.snapshot(commit), this.#absences(commit)].some((folder) => existsSync(join(folder, file)));
    return SMALL_FILES.every(isSettled) && this.canOpen(commit, weights);
  }

  shards(commit: string): string[] {
    return shardsOf(this.#name, readFileSync(join(this.snapshot(commit), SHARD_INDEX), 'utf8'));
  }

  async markAbsent(commit: string, files: readonly string[]): Promise<void> {
    await mkdir(this.#absences(commit), { recursive: true });
    for (const file of files) await writeFile(join(this.#absences(commit), file), '');
  }

  #absences(commit: string): string {
    return join(this.directory, '.no_exist', commit);
  }
}
