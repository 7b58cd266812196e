/**
 * The disk tier's storage: one file of equal blocks.
 *
 * The file loses its name as soon as it is open, so the system frees it however the process ends, and no other process
 * can meet it. Nothing in it is precious: whatever goes wrong gives `undefined`, and the caller computes it again.
 */
import { createHash, randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { at } from '@temperkit/core';

export const BLOCK_BYTES = 2 ** 14;

/** Where some arrays lie. Each starts a block. */
export interface Spilled {
  lengths: number[];
  blocks: number[];
  checksum: string;
}

const blocksOf = ({ byteLength }: Float32Array): number => Math.ceil(byteLength / BLOCK_BYTES);

function checksumOf(arrays: readonly Float32Array[]): string {
  return arrays.reduce((hash, array) => hash.update(array), createHash('sha1')).digest('hex');
}

export class SpillFile {
  readonly #directory: string;
  readonly #capacity: number;
  #descriptor: number | undefined;
  #free: number[] = [];
  /** The file's length, in blocks. */
  #end = 0;

  constructor(directory: string, limitBytes: number) {
    this.#directory = directory;
    this.#capacity = Math.floor(limitBytes / BLOCK_BYTES);
  }

  /** Whether the arrays would fit once enough else was released, and whether they do now. */
  roomFor(arrays: readonly Float32Array[]): 'now' | 'later' | 'never' {
    const needed = arrays.reduce((sum, array) => sum + blocksOf(array), 0);
    if (needed > this.#capacity) return 'never';
    return needed <= this.#capacity - this.#end + this.#free.length ? 'now' : 'later';
  }

  write(arrays: readonly Float32Array[]): Spilled | undefined {
    const count = arrays.reduce((sum, array) => sum + blocksOf(array), 0);
    const blocks = Array.from({ length: count }, () => this.#free.pop() ?? this.#end++);
    const spilled = { lengths: arrays.map(({ length }) => length), blocks, checksum: checksumOf(arrays) };
    if (this.#transfer(writeSync, arrays, blocks)) return spilled;
    this.release(spilled);
    return undefined;
  }

  read({ lengths, blocks, checksum }: Spilled): Float32Array[] | undefined {
    const arrays = lengths.map((length) => new Float32Array(length));
    return this.#transfer(readSync, arrays, blocks) && checksumOf(arrays) === checksum ? arrays : undefined;
  }

  /** Releasing the last block gives the file's space back. */
  release({ blocks }: Spilled): void {
    for (const block of blocks) this.#free.push(block);
    if (this.#free.length < this.#end) return;
    const descriptor = this.#descriptor;
    [this.#descriptor, this.#free, this.#end] = [undefined, [], 0];
    try {
      if (descriptor !== undefined) closeSync(descriptor);
    } catch {
      // A network file system may report a failed write only now, when nobody needs it.
    }
  }

  #open(): number {
    mkdirSync(this.#directory, { recursive: true });
    const path = join(this.#directory, `temperkit-cache-${randomUUID()}`);
    this.#descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return this.#descriptor;
  }

  /** Whether every byte was moved. */
  #transfer(
    move: (descriptor: number, array: Float32Array, offset: number, length: number, position: number) => number,
    arrays: readonly Float32Array[],
    blocks: readonly number[],
  ): boolean {
    try {
      const descriptor = this.#descriptor ?? this.#open();
      let next = 0;
      for (const array of arrays) {
        for (let offset = 0; offset < array.byteLength; offset += BLOCK_BYTES) {
          const length = Math.min(BLOCK_BYTES, array.byteLength - offset);
          if (move(descriptor, array, offset, length, at(blocks, next++) * BLOCK_BYTES) !== length) return false;
        }
      }
      return true;
    } catch {
      return false;
    }
  }
}
