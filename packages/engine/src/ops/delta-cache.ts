/**
 * What Kimi Delta Attention remembers of a sequence. A state cannot be taken back, so besides the latest one this keeps
 *
 * - checkpoints: the states at some multiples of 16 tokens, and
 * - the inputs of the last two pages of 16 tokens, each with the checkpoint at its start.
 *
 * Truncating goes back to a checkpoint, and the next pass replays the inputs from there. Forks share every buffer, and
 * never write to a shared one.
 */
import { at } from '@temperkit/core';
import { type BufferHandle, type Device, PAGE_TOKENS } from '@temperkit/native';
import type { LayerCache } from './ops.ts';

export interface DeltaSizes {
  stateFloats: number;
  pageFloats: number;
  /** The tokens between lasting checkpoints: a multiple of 16. */
  interval: number;
}

interface Shared {
  buffer: BufferHandle;
  floats: number;
  owners: number;
}

/** What `cachedDeltaAttention` is told, for all sequences in turn. */
export interface DeltaCall {
  lengths: number[];
  buffers: BufferHandle[];
  /** To let go of once the call is over. Until then the kernel reads them, so no fork may take them for its own. */
  spent: Shared[];
}

const pageOf = (position: number): number => Math.floor(position / PAGE_TOKENS);

function share<T extends Shared | undefined>(held: T): T {
  if (held) held.owners++;
  return held;
}

export function release(device: Device, spent: readonly Shared[]): void {
  for (const held of spent) if (--held.owners === 0) device.release(held.buffer);
}

/** Takes some pages' buffers out of `held`. */
function take(held: Map<number, Shared>, isTaken: (page: number) => boolean): Shared[] {
  const taken: Shared[] = [];
  for (const [page, shared] of held) if (isTaken(page) && held.delete(page)) taken.push(shared);
  return taken;
}

export class DeltaCache implements LayerCache {
  length = 0;
  /** After `#settled` tokens. The rest, which lie in one page, wait to be replayed. None stands for zeros. */
  #state: Shared | undefined;
  #settled = 0;
  /** Both by page, in order. A checkpoint is the state at its page's start. */
  readonly #checkpoints = new Map<number, Shared>();
  readonly #inputs = new Map<number, Shared>();
  readonly #device: Device;
  readonly #sizes: DeltaSizes;

  constructor(device: Device, sizes: DeltaSizes) {
    this.#device = device;
    this.#sizes = sizes;
  }

  get footprint(): number {
    let floats = this.#state ? this.#state.floats / this.#state.owners : 0;
    for (const held of this.#checkpoints.values()) floats += held.floats / held.owners;
    for (const held of this.#inputs.values()) floats += held.floats / held.owners;
    return (floats * this.#sizes.interval) / this.#sizes.stateFloats;
  }

  /** Makes room for `count` more tokens, and adds to `call` what the kernel must do. */
  extend(count: number, { lengths, buffers, spent }: DeltaCall): void {
    const { stateFloats } = this.#sizes;
    const end = this.length + count;
    const [first, oldest] = [pageOf(this.#settled), pageOf(end) - 1];
    const from = this.#state;
    if (!from || from.owners > 1) {
      this.#state = this.#allocate(stateFloats);
      if (from) spent.push(from);
    }
    lengths.push(this.#settled, this.length - this.#settled, count);
    buffers.push(from?.buffer ?? 0, this.#state?.buffer ?? 0);
    for (let page = first; page * PAGE_TOKENS < end; page++) {
      const inputs = page >= oldest || this.#inputs.has(page) ? this.#ownInputs(page) : undefined;
      const isKept = page < pageOf(end) && (page + 1 >= oldest || this.#lasts(page + 1));
      if (isKept) this.#checkpoints.set(page + 1, this.#allocate(stateFloats));
      buffers.push(inputs?.buffer ?? 0, this.#checkpoints.get(page + 1)?.buffer ?? 0);
    }
    this.length = end;
    this.#settled = end;
    if (pageOf(end) === first) return;
    spent.push(...take(this.#inputs, (page) => page < oldest));
    spent.push(...take(this.#checkpoints, (page) => page < oldest && !this.#lasts(page)));
  }

  fork(): DeltaCache {
    const twin = new DeltaCache(this.#device, this.#sizes);
    twin.length = this.length;
    twin.#settled = this.#settled;
    twin.#state = share(this.#state);
    for (const [page, held] of this.#checkpoints) twin.#checkpoints.set(page, share(held));
    for (const [page, held] of this.#inputs) twin.#inputs.set(page, share(held));
    return twin;
  }

  reach(length: number): number {
    if (length >= this.length) return this.length;
    let page = pageOf(length);
    if (this.#inputs.has(page)) return length;
    while (page > 0 && !this.#checkpoints.has(page)) page--;
    return page * PAGE_TOKENS;
  }

  truncate(length: number): void {
    if (length >= this.length) return;
    if (this.reach(length) !== length) {
      throw new RangeError(`a recurrent cache of ${this.length} tokens cannot go back to ${length}`);
    }
    const last = pageOf(length);
    const spent: Shared[] = [];
    if (length < this.#settled) {
      if (this.#state) spent.push(this.#state);
      this.#state = share(this.#checkpoints.get(last));
      this.#settled = last * PAGE_TOKENS;
    }
    spent.push(...take(this.#checkpoints, (page) => page > last));
    spent.push(...take(this.#inputs, (page) => page * PAGE_TOKENS >= length));
    release(this.#device, spent);
    this.length = length;
  }

  /** The two lengths, the counts of checkpoints and of inputs, their pages, and then every buffer. */
  save(): Float32Array {
    const [checkpoints, inputs] = [this.#checkpoints, this.#inputs];
    const header = [this.length, this.#settled, checkpoints.size, inputs.size, ...checkpoints.keys(), ...inputs.keys()];
    const all = this.#contents();
    const saved = new Float32Array(all.reduce((sum, { floats }) => sum + floats, header.length));
    saved.set(header);
    let next = header.length;
    for (const { buffer, floats } of all) {
      this.#device.read(0, saved.subarray(next, next + floats), buffer);
      next += floats;
    }
    return saved;
  }

  /** Fills an empty cache. */
  restore(saved: Float32Array): void {
    const { stateFloats, pageFloats } = this.#sizes;
    [this.length, this.#settled] = [at(saved, 0), at(saved, 1)];
    let next = 4;
    for (let i = 0; i < at(saved, 2); i++) this.#checkpoints.set(at(saved, next++), this.#allocate(stateFloats));
    for (let i = 0; i < at(saved, 3); i++) this.#inputs.set(at(saved, next++), this.#allocate(pageFloats));
    if (this.#settled > 0) this.#state = this.#allocate(stateFloats);
    for (const { buffer, floats } of this.#contents()) {
      this.#device.write(0, saved.subarray(next, next + floats), buffer);
      next += floats;
    }
  }

  dispose(): void {
    this.truncate(0);
  }

  #contents(): Shared[] {
    return [...(this.#state ? [this.#state] : []), ...this.#checkpoints.values(), ...this.#inputs.values()];
  }

  /** Powers of two last as well, so that a prefix shorter than the interval is not lost whole. */
  #lasts(page: number): boolean {
    const pages = this.#sizes.interval / PAGE_TOKENS;
    return page < pages ? (page & (page - 1)) === 0 : page % pages === 0;
  }

  #allocate(floats: number): Shared {
    return { buffer: this.#device.allocate(floats), floats, owners: 1 };
  }

  /** The inputs of a page, in a buffer that no other cache reads. */
  #ownInputs(page: number): Shared {
    const known = this.#inputs.get(page);
    if (known?.owners === 1) return known;
    const own = this.#allocate(this.#sizes.pageFloats);
    if (known) {
      this.#device.copy(own.floats, own.buffer, known.buffer);
      known.owners--;
    }
    this.#inputs.set(page, own);
    return own;
  }
}
