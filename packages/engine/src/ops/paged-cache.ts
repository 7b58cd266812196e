import { at } from '@temperkit/core';
import { type BufferHandle, type Device, PAGE_TOKENS } from '@temperkit/native';
import type { LayerCache } from './ops.ts';

interface Page {
  buffer: BufferHandle;
  owners: number;
}

const NO_HANDLES = new Float64Array(0);

/** What a layer keeps of each token, in pages. Forks share pages, and copy the last one before they write to it. */
export class PagedCache implements LayerCache {
  length = 0;
  #pages: Page[] = [];
  /** The pages' buffers. Every step lists them all, so they are kept as a list that is quick to copy. */
  #handles = NO_HANDLES;
  readonly #device: Device;
  readonly #pageFloats: number;
  readonly #pageTokens: number;

  constructor(device: Device, pageFloats: number, pageTokens = PAGE_TOKENS) {
    this.#pageTokens = pageTokens;
    this.#device = device;
    this.#pageFloats = pageFloats;
  }

  get footprint(): number {
    return this.#pages.reduce((tokens, page) => tokens + this.#pageTokens / page.owners, 0);
  }

  get handles(): Float64Array {
    if (this.#handles.length !== this.#pages.length)
      this.#handles = new Float64Array(this.#pages.map(({ buffer }) => buffer));
    return this.#handles;
  }

  /** Makes room for `count` more tokens, in pages that no other cache reads. */
  extend(count: number): void {
    const last = this.#pages.at(-1);
    if (last && last.owners > 1 && this.length % this.#pageTokens !== 0) {
      const copy = this.#newPage();
      this.#device.copy(this.#pageFloats, copy.buffer, last.buffer);
      last.owners--;
      this.#pages[this.#pages.length - 1] = copy;
      this.#handles = NO_HANDLES;
    }
    while (this.#pages.length * this.#pageTokens < this.length + count) this.#pages.push(this.#newPage());
    this.length += count;
  }

  fork(): PagedCache {
    const twin = new PagedCache(this.#device, this.#pageFloats, this.#pageTokens);
    for (const page of this.#pages) page.owners++;
    twin.#pages = [...this.#pages];
    twin.length = this.length;
    return twin;
  }

  reach(length: number): number {
    return Math.min(length, this.length);
  }

  truncate(length: number): void {
    this.length = Math.min(length, this.length);
    for (const page of this.#pages.splice(Math.ceil(this.length / this.#pageTokens))) {
      this.#handles = NO_HANDLES;
      if (--page.owners === 0) this.#device.release(page.buffer);
    }
  }

  /** The length, then each page. */
  save(): Float32Array {
    const saved = new Float32Array(1 + this.#pages.length * this.#pageFloats);
    saved[0] = this.length;
    for (const [index, page] of this.#pages.entries()) this.#device.read(0, this.#pageOf(saved, index), page.buffer);
    return saved;
  }

  /** Fills an empty cache. */
  restore(saved: Float32Array): void {
    this.extend(at(saved, 0));
    for (const [index, page] of this.#pages.entries()) this.#device.write(0, this.#pageOf(saved, index), page.buffer);
  }

  dispose(): void {
    this.truncate(0);
  }

  #newPage(): Page {
    return { buffer: this.#device.allocate(this.#pageFloats), owners: 1 };
  }

  #pageOf(saved: Float32Array, index: number): Float32Array {
    return saved.subarray(1 + index * this.#pageFloats, 1 + (index + 1) * this.#pageFloats);
  }
}

/** Makes room in each cache for its count of tokens. Returns what a kernel needs to fill and to read the pages. */
export function extendAll(caches: readonly PagedCache[], counts: readonly number[]): [Int32Array, Float64Array] {
  const lengths = new Int32Array(2 * caches.length);
  let pageCount = 0;
  for (const [index, cache] of caches.entries()) {
    lengths[2 * index] = cache.length;
    lengths[2 * index + 1] = at(counts, index);
    cache.extend(at(counts, index));
    pageCount += cache.handles.length;
  }
  const pages = new Float64Array(pageCount);
  let next = 0;
  for (const { handles } of caches) {
    pages.set(handles, next);
    next += handles.length;
  }
  return [lengths, pages];
}
