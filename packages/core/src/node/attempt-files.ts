/**
 * Large attempts, as files. A world's snapshot can hold a whole workspace: a pool of them fits neither in memory nor in
 * the one string that `state.json` is written from. Node's own serialization has no such limit.
 */

import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { messageOf, OutageError } from '../errors.ts';

const SMALL_BYTES = 64 * 1024;
/** The most that `readFile` reads. */
const MOST_BYTES = 2 ** 31 - 1;
const FILE_NAME = /^attempt-[\w-]+\.bin$/;

export interface AttemptFile {
  attemptFile: string;
  bytes: number;
}

/** A small value itself, or the file that holds a large one. */
export type Stored<T> = T | AttemptFile;

export const isAttemptFile = (value: unknown): value is AttemptFile => FILE_NAME.test(Object(value).attemptFile);

/** Whether `value` can be written as a short piece of JSON. It reads no further than it must, so a cycle is just large. */
export function isSmall(value: unknown): boolean {
  let room = SMALL_BYTES;
  for (const left = [value]; left.length > 0 && room > 0; ) {
    const next = left.pop();
    if (typeof next === 'bigint' || ArrayBuffer.isView(next)) return false;
    if (typeof next !== 'object' || next === null) room -= 8 + (typeof next === 'string' ? next.length : 0);
    else {
      room -= 64;
      if (!Array.isArray(next)) for (const key of Object.keys(next)) room -= key.length;
      for (const member of Object.values(next)) left.push(member);
    }
  }
  return room > 0;
}

/** The names of the files that a snapshot refers to. */
export function attemptFilesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return isAttemptFile(value) ? [value.attemptFile] : Object.values(value).flatMap(attemptFilesIn);
}

export class AttemptFiles {
  /** The files that running work needs, whether or not a snapshot names them yet. */
  readonly inUse = new Set<string>();
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** A value that no file can hold is an `OutageError`, which loses one attempt. */
  async put<T>(value: T): Promise<Stored<T>> {
    if (isSmall(value)) return value;
    let bytes: Buffer;
    try {
      bytes = serialize({ formatVersion: 1, value });
      if (bytes.length > MOST_BYTES) throw new RangeError('it is over 2 GiB');
    } catch (cause) {
      throw new OutageError(`an attempt's world could not be stored: ${messageOf(cause).slice(0, 200)}`, { cause });
    }
    const attemptFile = `attempt-${randomUUID()}.bin`;
    this.inUse.add(attemptFile);
    await writeFile(join(this.#directory, attemptFile), bytes);
    return { attemptFile, bytes: bytes.length };
  }

  async get<T>(stored: Stored<T>): Promise<T> {
    if (!isAttemptFile(stored)) return stored;
    return deserialize(await readFile(join(this.#directory, stored.attemptFile))).value;
  }

  /** Takes a saved value into use again. It returns false if its file is gone, or cut short. */
  restore(stored: unknown): boolean {
    if (!isAttemptFile(stored)) return true;
    this.inUse.add(stored.attemptFile);
    return statSync(join(this.#directory, stored.attemptFile), { throwIfNoEntry: false })?.size === stored.bytes;
  }

  release(stored: unknown): void {
    if (isAttemptFile(stored)) this.inUse.delete(stored.attemptFile);
  }
}
