/**
 * The caches of finished, paused and pre-empted requests, in case another request continues them.
 *
 * It is write-back: a cache is copied to host memory only when the device needs its room, and to disk only when host
 * memory does. The oldest goes first, and from the last tier it is forgotten.
 */
import { commonPrefixLength } from '@temperkit/core';
import type { LayerCache } from '../ops/ops.ts';
import type { Gauges } from './gauges.ts';
import { dropCaches, footprintOf, type Prefix } from './prefixes.ts';
import { type Spilled, SpillFile } from './spill-file.ts';

/** Every request is compared with every entry, so their number is bounded too. */
const MOST_ENTRIES = { host: 1024, disk: 4096 };

export interface TierLimits {
  hostCacheBytes: number;
  diskCacheBytes: number;
  cacheDirectory: string;
  /** About what a token takes. A cache that no tier could hold is then not copied to find that out. */
  tokenBytes?: number;
}

interface PoolLimits extends TierLimits {
  /** So that a whole batch can pause on the device. */
  deviceEntries: number;
}

interface Label extends Omit<Prefix, 'caches'> {
  /** Whether it outlasts an update of the weights. */
  kept: boolean;
}

type OnDevice = Label & Prefix & { tier: 'device' };
type OnHost = Label & { tier: 'host'; saved: Float32Array[] };
type OnDisk = Label & { tier: 'disk'; spilled: Spilled };
export type Entry = OnDevice | OnHost | OnDisk;

const labelOf = ({ tokens, cached, version, long, kept }: Label): Label => ({ tokens, cached, version, long, kept });
const bytesOf = (saved: readonly Float32Array[]): number => saved.reduce((sum, { byteLength }) => sum + byteLength, 0);

/** Whether `tokens` go on from all that the entry has cached. Its last token rules out most entries at once. */
function continues(tokens: readonly number[], { tokens: own, cached }: Label): boolean {
  return cached < tokens.length && own[cached - 1] === tokens[cached - 1] && commonPrefixLength(own, tokens) >= cached;
}

export class CachePool {
  readonly #device = new Set<OnDevice>();
  readonly #host = new Set<OnHost>();
  readonly #disk = new Set<OnDisk>();
  readonly #limits: PoolLimits;
  readonly #file: SpillFile;
  readonly #restore: (saved: Float32Array[]) => LayerCache[];
  readonly #gauges: Gauges;
  #hostBytes = 0;
  /** Of the device's entries, until one comes or goes. Meanwhile a sequence that shares their pages can add only a page to it. */
  #footprint: number | undefined;

  constructor(limits: PoolLimits, restore: (saved: Float32Array[]) => LayerCache[], gauges: Gauges) {
    this.#limits = limits;
    this.#file = new SpillFile(limits.cacheDirectory, limits.diskCacheBytes);
    this.#restore = restore;
    this.#gauges = gauges;
  }

  /** Those on the device, of which any part can be forked. */
  get resident(): Iterable<Prefix> {
    return this.#device;
  }

  /** Takes the prefix's caches, and leaves it empty. */
  add(prefix: Prefix, kept: boolean): void {
    const { tokens, cached, version, long, caches } = prefix;
    if (cached > 0) this.#device.add({ tier: 'device', tokens, cached, version, long, kept, caches: caches.splice(0) });
    dropCaches(prefix);
    this.#footprint = undefined;
  }

  /** The longest entry that `tokens` continue whole, of those computed under `since` or later, in the nearest tier. */
  find(tokens: readonly number[], since: number, long?: boolean): Entry | undefined {
    let best: Entry | undefined;
    for (const tier of [this.#device, this.#host, this.#disk]) {
      for (const entry of tier) {
        if (entry.version < since || entry.long !== long) continue;
        if (entry.cached > (best?.cached ?? 0) && continues(tokens, entry)) best = entry;
      }
    }
    return best;
  }

  /** Removes the entry, and returns its caches on the device, unless the disk has lost them. */
  take(entry: Entry): LayerCache[] | undefined {
    try {
      if (entry.tier === 'device') return entry.caches.splice(0);
      const saved = entry.tier === 'host' ? entry.saved : this.#file.read(entry.spilled);
      if (!saved) this.#gauges.add('diskFailures', 1);
      else this.#gauges.add(entry.tier === 'host' ? 'hostTokens' : 'diskTokens', entry.cached);
      return saved && this.#restore(saved);
    } finally {
      this.#remove(entry);
    }
  }

  /** Writes back until the device's entries fit. `room` is asked anew each time, since they share pages with others. */
  shrinkTo(room: () => number): void {
    for (const entry of this.#device) {
      this.#footprint ??= footprintOf(this.#device);
      if (this.#device.size <= this.#limits.deviceEntries && this.#footprint <= room()) return;
      const { hostCacheBytes, diskCacheBytes, tokenBytes = 0 } = this.#limits;
      const isWanted = Math.max(hostCacheBytes, diskCacheBytes) > entry.cached * tokenBytes;
      const saved = isWanted && entry.caches.map((cache) => cache.save());
      this.#remove(entry);
      if (saved) this.#toHost(labelOf(entry), saved);
    }
  }

  /** Forgets what an update of the weights makes useless. */
  dropUnkept(): void {
    for (const entry of [...this.#device, ...this.#host, ...this.#disk]) if (!entry.kept) this.#remove(entry);
  }

  clear(): void {
    for (const entry of [...this.#device, ...this.#host, ...this.#disk]) this.#remove(entry);
  }

  #toHost(label: Label, saved: Float32Array[]): void {
    if (bytesOf(saved) > this.#limits.hostCacheBytes) {
      this.#toDisk(label, saved);
      return;
    }
    this.#host.add({ ...label, tier: 'host', saved });
    this.#hostBytes += bytesOf(saved);
    for (const oldest of this.#host) {
      if (this.#host.size <= MOST_ENTRIES.host && this.#hostBytes <= this.#limits.hostCacheBytes) return;
      this.#remove(oldest);
      this.#toDisk(labelOf(oldest), oldest.saved);
    }
  }

  #toDisk(label: Label, saved: Float32Array[]): void {
    if (this.#file.roomFor(saved) === 'never') return;
    for (const oldest of this.#disk) {
      if (this.#disk.size < MOST_ENTRIES.disk && this.#file.roomFor(saved) === 'now') break;
      this.#remove(oldest);
    }
    const spilled = this.#file.write(saved);
    if (spilled) this.#disk.add({ ...label, tier: 'disk', spilled });
    else this.#gauges.add('diskFailures', 1);
  }

  #remove(entry: Entry): void {
    if (entry.tier === 'device') {
      this.#device.delete(entry);
      this.#footprint = undefined;
      for (const cache of entry.caches) cache.dispose();
    } else if (entry.tier === 'host') {
      this.#host.delete(entry);
      this.#hostBytes -= bytesOf(entry.saved);
    } else {
      this.#disk.delete(entry);
      this.#file.release(entry.spilled);
    }
  }
}
