import { at } from '@temperkit/core';
import { type BufferHandle, type Device, PAGE_TOKENS } from '@temperkit/native';
import type { LayerCache } from './ops.ts';

interface Page {
  buffer: BufferHandle;
  owners: number;
}

/** What a layer keeps of each token, in pages of 16 tokens. Forks share pages, and copy the last one before they write to it. */
export class PagedCache implements LayerCache {
  length = 0;
  pages: Page[] = [];
  readonly #device: Device;
  readonly #pageFloats: number;

  constructor(device: Device, pageFloats: number) {
    this.#device = device;
    this.#pageFloats = pageFloats;
  }

  get footprint(): number {
    return this.pages.reduce((tokens, page) => tokens + PAGE_TOKENS / page.owners, 0);
  }

  /** Makes room for `count` more tokens, in pages that no other cache reads. */
  extend(count: number): void {
    const last = this.pages.at(-1);
    if (last && last.owners > 1 && this.length % PAGE_TOKENS !== 0) {
      const copy = this.#newPage();
      this.#device.copy(this.#pageFloats, copy.buffer, last.buffer);
      last.owners--;
      this.pages[this.pages.length - 1] = copy;
    }
    while (this.pages.length * PAGE_TOKENS < this.length + count) this.pages.push(this.#newPage());
    this.length += count;
  }

  fork(): PagedCache {
    const twin = new PagedCache(this.#device, this.#pageFloats);
    for (const page of this.pages) page.owners++;
    twin.pages = [...this.pages];
    twin.length = this.length;
    return twin;
  }

  reach(length: number): number {
    return Math.min(length, this.length);
  }

  truncate(length: number): void {
    this.length = Math.min(length, this.length);
    for (const page of this.pages.splice(Math.ceil(this.length / PAGE_TOKENS))) {
      if (--page.owners === 0) this.#device.release(page.buffer);
    }
  }

  /** The length, then each page. */
  save(): Float32Array {
    const saved = new Float32Array(1 + this.pages.length * this.#pageFloats);
    saved[0] = this.length;
    for (const [index, page] of this.pages.entries()) this.#device.read(0, this.#pageOf(saved, index), page.buffer);
    return saved;
  }

  /** Fills an empty cache. */
  restore(saved: Float32Array): void {
    this.extend(at(saved, 0));
    for (const [index, page] of this.pages.entries()) this.#device.write(0, this.#pageOf(saved, index), page.buffer);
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
    pageCount += cache.pages.length;
  }
  const pages = new Float64Array(pageCount);
  let next = 0;
  for (const cache of caches) for (const page of cache.pages) pages[next++] = page.buffer;
  return [lengths, pages];
}
