import { at, commonPrefixLength, type Spellings } from '@temperkit/core';
import type { Pattern } from './patterns.ts';

/** A vocabulary's tokens in byte order, so that those which begin alike are matched against a pattern together. */
export class Lexicon {
  readonly #spellings: Spellings;
  readonly #texts = new Set<string>();
  readonly #sorted: Int32Array;
  /** How many bytes each token in `#sorted` has in common with the one before. */
  readonly #shared: Int32Array;
  readonly #longest: number;

  constructor({ bytes, offsets }: Spellings) {
    this.#spellings = { bytes: Uint8Array.from(bytes), offsets: offsets.slice() };
    const all = Buffer.from(bytes).toString('latin1');
    const texts = Array.from(offsets.subarray(1), (end, id) => all.slice(at(offsets, id), end));
    const ids = [...texts.keys()].filter((id) => texts[id] !== '');
    ids.sort((a, b) => (at(texts, a) < at(texts, b) ? -1 : 1));
    for (const id of ids) this.#texts.add(at(texts, id));
    this.#sorted = Int32Array.from(ids);
    this.#shared = this.#sorted.map((id, index) =>
      index === 0 ? 0 : commonPrefixLength(this.spelling(at(ids, index - 1)), this.spelling(id)),
    );
    this.#longest = texts.reduce((most, { length }) => Math.max(most, length), 0);
  }

  isOf({ bytes, offsets }: Spellings): boolean {
    const own = this.#spellings;
    const raw = (array: Uint32Array): Uint8Array => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    return Buffer.compare(own.bytes, bytes) === 0 && Buffer.compare(raw(own.offsets), raw(offsets)) === 0;
  }

  spelling(id: number): Uint8Array {
    const { bytes, offsets } = this.#spellings;
    return bytes.subarray(offsets[id] ?? 0, offsets[id + 1] ?? 0);
  }

  /** The tokens that `pattern` can begin with, and that leave a rest which `accepts` agrees to. */
  matching(pattern: Pattern, accepts: (rest: Pattern) => boolean): number[] {
    const { bytes, offsets } = this.#spellings;
    const found: number[] = [];
    /** What is left after each byte of the last token, as far as it matched. */
    const path = [pattern];
    let depth = 0;
    for (let index = 0; index < this.#sorted.length; index++) {
      const shared = this.#shared[index] ?? 0;
      if (shared > depth) continue;
      const id = this.#sorted[index] ?? 0;
      const start = offsets[id] ?? 0;
      const length = (offsets[id + 1] ?? 0) - start;
      let rest = path[shared] ?? pattern;
      for (depth = shared; depth < length; depth++) {
        rest = rest.after(bytes[start + depth] ?? 0);
        if (rest.shortest === undefined) break;
        path[depth + 1] = rest;
      }
      if (depth === length && accepts(rest)) found.push(id);
    }
    return found;
  }

  /** The fewest tokens that spell these bytes, or infinity. */
  fewestTokens(text: string): number {
    const fewest = new Float64Array(text.length + 1).fill(Infinity).fill(0, 0, 1);
    for (let end = 1; end <= text.length; end++) {
      for (let start = Math.max(0, end - this.#longest); start < end; start++) {
        const count = at(fewest, start) + 1;
        if (count < at(fewest, end) && this.#texts.has(text.slice(start, end))) fewest[end] = count;
      }
    }
    return at(fewest, text.length);
  }
}
