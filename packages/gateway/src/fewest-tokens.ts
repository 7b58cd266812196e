/**
 * A lower bound on a text's tokens, in one quick pass over its bytes.
 *
 * Cutting the text greedily into pieces that each occur inside some token gives the fewest such pieces, and any
 * tokenisation is also such a cutting. Pieces are known by a hash, and a collision only lowers the bound.
 */
import type { Tokenizer } from '@temperkit/chat';

const HASH_BITS = 26;
/** FNV-1a. */
const EMPTY = 0x811c9dc5;
const extend = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);
const bitOf = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - HASH_BITS);

const known = new WeakMap<Tokenizer, Uint8Array>();

/** Returns a token's bytes. A control token has those of its name. */
export function bytesOf(tokenizer: Tokenizer): (id: number) => Uint8Array {
  const spellings = tokenizer.spellings?.();
  return (id) => {
    const spelling = spellings?.bytes.subarray(spellings.offsets[id] ?? 0, spellings.offsets[id + 1] ?? 0);
    return spelling?.length ? spelling : Buffer.from(tokenizer.decode([id]));
  };
}

function piecesOf(tokenizer: Tokenizer): Uint8Array {
  const [bits, spell] = [new Uint8Array(2 ** HASH_BITS / 8), bytesOf(tokenizer)];
  for (let id = 0; id < tokenizer.vocabularySize; id++) {
    const bytes = spell(id);
    for (let start = 0; start < bytes.length; start++) {
      for (let end = start, hash = EMPTY; end < bytes.length; end++) {
        hash = extend(hash, bytes[end] ?? 0);
        const bit = bitOf(hash);
        bits[bit >>> 3] = (bits[bit >>> 3] ?? 0) | (1 << (bit & 7));
      }
    }
  }
  return bits;
}

/** It stops counting at `enough`. */
export function fewestTokens(tokenizer: Tokenizer, text: string, enough: number): number {
  const bits = known.get(tokenizer) ?? piecesOf(tokenizer);
  known.set(tokenizer, bits);
  let [count, hash] = [0, EMPTY];
  // Many tokenizers compose characters first. That is done in slices, since it is slow on a long run of accents.
  for (const [slice] of text.matchAll(/.{1,1024}/gsu)) {
    for (const byte of Buffer.from(slice.normalize())) {
      hash = extend(hash, byte);
      const bit = bitOf(hash);
      if (count > 0 && (bits[bit >>> 3] ?? 0) & (1 << (bit & 7))) continue;
      if (++count >= enough) return count;
      hash = extend(EMPTY, byte);
    }
  }
  return count;
}
