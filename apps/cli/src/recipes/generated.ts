import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

async function digestOf(folder: string): Promise<string> {
  const hash = createHash('sha256');
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    if ((await stat(join(folder, name))).isFile()) hash.update(`${name}\0`).update(await readFile(join(folder, name)));
  }
  return hash.digest('hex').slice(0, 12);
}

/**
 * A folder in the user's cache with the files that `write` makes. It is named for their content, so it is never stale
 * or half written, and the files of an earlier run never change under it.
 */
export async function generatedFolder(name: string, write: (folder: string) => Promise<void>): Promise<string> {
  const cache = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'temperkit');
  await mkdir(cache, { recursive: true });
  const draft = await mkdtemp(join(cache, '.draft-'));
  try {
    await write(draft);
    const folder = join(cache, `${name}-${await digestOf(draft)}`);
    await rename(draft, folder).catch((error) => {
      if (!existsSync(folder)) throw error;
    });
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
