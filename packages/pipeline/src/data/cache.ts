/** The run folder's `tokenized/`: slow work on a run's inputs, kept for its resumes. A file there can always be made again. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { digest } from '@temperkit/core/node';
import { isDatasetAddress } from '@temperkit/hub';
import manifest from '../../package.json' with { type: 'json' };

const FOLDER = 'tokenized';

export interface InputCache {
  /** What `compute` returned before under the same facts, or returns now. It is stored only if they `decide` it. */
  remember<T>(name: string, facts: readonly unknown[], compute: () => Promise<T>, decide?: () => boolean): Promise<T>;
  /**
   * Identifies a file's bytes. A data set's address does so itself, since a run has put a commit in it. It is
   * `undefined` for a file that cannot be read, whose reader will say why.
   */
  contentOf(file: string): Promise<string | undefined>;
  /** Writes what was computed. Until the run has locked its folder, nothing may be. */
  save(): Promise<void>;
}

/** One line of JSON, which vouches for the bytes after it. */
function headerOf(key: string, body: Uint8Array): string {
  return `${JSON.stringify({ formatVersion: 1, key, sha256: createHash('sha256').update(body).digest('hex') })}\n`;
}

/** `undefined` for a file that is missing, damaged or stale. */
async function readKept(file: string, key: string): Promise<unknown> {
  try {
    const bytes = await readFile(file);
    const body = bytes.subarray(bytes.indexOf('\n') + 1);
    const header = bytes.toString('utf8', 0, bytes.length - body.length);
    return header === headerOf(key, body) ? deserialize(body) : undefined;
  } catch {
    return undefined;
  }
}

const NO_CACHE: InputCache = {
  remember: (_name, _facts, compute) => compute(),
  contentOf: async () => undefined,
  save: async () => {},
};

export function openInputCache(directory: string | undefined, signal: AbortSignal | undefined): InputCache {
  if (directory === undefined) return NO_CACHE;
  const unsaved = new Map<string, { key: string; value: unknown }>();
  return {
    async remember<T>(name: string, facts: readonly unknown[], compute: () => Promise<T>, decide = () => true) {
      const file = join(directory, FOLDER, `${name}.bin`);
      // Another version may read or tokenize the same bytes differently.
      const key = digest([manifest.version, ...facts]);
      const kept = await readKept(file, key);
      if (kept !== undefined) return kept as T;
      const value = await compute();
      if (decide()) unsaved.set(file, { key, value });
      return value;
    },
    async contentOf(file) {
      if (isDatasetAddress(file)) return file;
      const hash = createHash('sha256');
      try {
        // A pipe can be read only once, and may give other rows each time.
        if (!(await stat(file)).isFile()) return `read at ${Date.now()}`;
        for await (const chunk of createReadStream(file, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk);
      } catch {
        signal?.throwIfAborted();
        return undefined;
      }
      return hash.digest('hex');
    },
    async save() {
      if (unsaved.size > 0) await mkdir(join(directory, FOLDER), { recursive: true });
      for (const [file, { key, value }] of unsaved) {
        const body = serialize(value);
        await writeFile(file, [headerOf(key, body), body]);
      }
      unsaved.clear();
    },
  };
}
