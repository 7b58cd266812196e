import { randomUUID } from 'node:crypto';
import { open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, InputError, messageOf } from '../errors.ts';
import type { Schema } from '../input.ts';
import { tryParseJson } from '../json.ts';

export const PARTIAL_SUFFIX = '.partial';

/** Waits until a file, or a folder's list of names, is on the disk. */
export async function flush(path: string): Promise<void> {
  const handle = await open(path, process.platform === 'win32' ? 'r+' : 'r');
  await handle.sync().finally(() => handle.close());
}

/**
 * Replaces a file whole or not at all, even across a power cut.
 *
 * The data goes first to the file's name plus `PARTIAL_SUFFIX`, so the next write clears up after a kill. If the file
 * is `shared` between writers, each write takes a name of its own.
 */
export async function writeAtomic(file: string, data: string | Uint8Array, { shared = false } = {}): Promise<void> {
  const partial = (shared ? `${file}.${randomUUID()}` : file) + PARTIAL_SUFFIX;
  try {
    const handle = await open(partial, 'w');
    await handle
      .writeFile(data)
      .then(() => handle.sync())
      .finally(() => handle.close());
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    throw error;
  }
  // Not every file system can flush a folder, and those that cannot still rename atomically.
  await flush(dirname(file)).catch(() => undefined);
}

export const writeJson = (file: string, value: unknown): Promise<void> =>
  writeAtomic(file, `${JSON.stringify(value, null, 2)}\n`);

/** For `catch`: turns "no such file" into `undefined`. */
export function ifMissing(error: unknown): undefined {
  if (codeOf(error) === 'ENOENT') return undefined;
  throw error;
}

/** The names in a folder, which need not exist. */
export const namesIn = async (directory: string): Promise<string[]> =>
  (await readdir(directory).catch(ifMissing)) ?? [];

/** Reads a JSON file that temperkit wrote, or returns `undefined` if there is none. */
export async function readJson<T>(file: string, schema: Schema<T>): Promise<T | undefined> {
  const text = await readFile(file, 'utf8').catch(ifMissing);
  if (text === undefined) return undefined;
  const damaged = (cause: string): InputError =>
    new InputError(
      `${file} is damaged, or was not written by this version of temperkit (${cause}). Restore it, or use a new folder.`,
    );
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged(`${issue?.path.join('.')}: ${issue?.message}`);
}

/** The lines of a file, which need not exist. Newer versions of `readline` also split at U+2028, which JSON may hold. */
export async function* textLines(file: string): AsyncGenerator<string> {
  const handle = await open(file).catch(ifMissing);
  if (!handle) return;
  try {
    let line = '';
    for await (const chunk of handle.createReadStream({ encoding: 'utf8', autoClose: false })) {
      const pieces = String(chunk).split('\n');
      pieces[0] = line + pieces[0];
      line = pieces.pop() ?? '';
      yield* pieces;
    }
    if (line !== '') yield line;
  } finally {
    await handle.close();
  }
}

/** The values in a JSON Lines file, which need not exist. A line that a crash cut short is left out. */
export async function* readLines(file: string): AsyncGenerator<unknown> {
  for await (const line of textLines(file)) {
    const value = tryParseJson(line);
    if (value !== undefined) yield value;
  }
}
