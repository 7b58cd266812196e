/**
 * One model in huggingface_hub's cache: `blobs/HASH`, links to them in `snapshots/COMMIT/`, a commit in each file of
 * `refs/`, and an empty file in `.no_exist/COMMIT/` for each that the commit lacks.
 *
 * `@huggingface/hub` writes this layout too, but it checks no hash, resumes nothing, writes no refs and prints to
 * standard output.
 */

import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { codeOf } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { COMMIT, SHARD_INDEX, SMALL_FILES, shardsOf, WEIGHTS } from './repository.ts';

export class CachedModel {
  readonly directory: string;
  /** Keeps our own processes from fetching a file twice. Other clients need none: files appear by renaming. */
  readonly lock: string;
  readonly #name: string;

  constructor(cache: string, name: string) {
    const folder = `models--${name.replace('/', '--')}`;
    this.#name = name;
    this.directory = join(cache, folder);
    this.lock = join(cache, '.locks', folder, 'temperkit');
  }

  snapshot(commit: string): string {
    return join(this.directory, 'snapshots', commit);
  }

  /** The commit that a ref names, if its snapshot is here. */
  commitOf(ref: string): string | undefined {
    try {
      const commit = readFileSync(join(this.directory, 'refs', ref), 'utf8').trim();
      return COMMIT.test(commit) && existsSync(this.snapshot(commit)) ? commit : undefined;
    } catch {
      return undefined;
    }
  }

  async setRef(ref: string, commit: string): Promise<void> {
    const file = join(this.directory, 'refs', ref);
    await mkdir(dirname(file), { recursive: true });
    await writeAtomic(file, commit, { shared: true });
  }

  /** Whether the model can be opened. Other clients fetch single files, so a snapshot may hold any part of it. */
  canOpen(commit: string, weights: boolean): boolean {
    const has = (file: string): boolean => existsSync(join(this.snapshot(commit), file));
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

  async link(commit: string, file: string, blob: string): Promise<void> {
    const pointer = join(this.snapshot(commit), file);
    await mkdir(dirname(pointer), { recursive: true });
    // It may be a link whose blob was deleted.
    await rm(pointer, { force: true });
    await symlink(relative(dirname(pointer), blob), pointer).catch(async (error: unknown) => {
      // Where a file system has no links, the layout has the file itself in the snapshot.
      if (codeOf(error) !== 'EEXIST') await rename(blob, pointer);
    });
  }

  #absences(commit: string): string {
    return join(this.directory, '.no_exist', commit);
  }
}
