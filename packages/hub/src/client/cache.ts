/**
 * One repository in huggingface_hub's cache: `blobs/HASH`, links to them in `snapshots/COMMIT/`, and a commit in each
 * file of `refs/`.
 *
 * `@huggingface/hub` writes this layout too, but it checks no hash, resumes nothing, writes no refs and prints to
 * standard output.
 */

import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { codeOf, messageOf, TemperkitError } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';

export const COMMIT = /^[0-9a-f]{40}$/;

export function cacheError(label: string, cause: unknown): TemperkitError {
  const fix = 'Free some space or set HF_HUB_CACHE to a folder that you can write, then run again.';
  return new TemperkitError(`${label}: cannot write to the cache (${messageOf(cause)}). ${fix}`, { cause });
}

export class CachedRepository {
  readonly directory: string;
  /** Keeps our own processes from fetching a file twice. Other clients need none: files appear by renaming. */
  readonly lock: string;

  constructor(cache: string, type: 'model' | 'dataset', name: string) {
    const folder = `${type}s--${name.replace('/', '--')}`;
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
}
