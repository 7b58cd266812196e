import type { Spellings } from '@temperkit/core';

/** The character that stands for each byte in a byte-level vocabulary: itself if visible, else one from U+0100 on. */
export function byteAlphabet(): string[] {
  let spare = 256;
  return Array.from({ length: 256 }, (_, byte) => {
    const visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
    return String.fromCharCode(visible ? byte : spare++);
  });
}

/** Reads a vocabulary's piece as the bytes that it stands for, given the `decoder` of its `tokenizer.json`. */
export function pieceReader(decoder: unknown): (piece: string) => Uint8Array {
  const uses = (type: string): boolean => JSON.stringify(decoder ?? null).includes(`"type":"${type}"`);
  if (uses('ByteLevel')) {
    const bytes = new Map(byteAlphabet().map((character, byte) => [character, byte]));
    return (piece) => {
      const read = [...piece].map((character) => bytes.get(character));
      return read.every((byte) => byte !== undefined) ? Uint8Array.from(read) : Buffer.from(piece);
    };
  }
  const hasBytes = uses('ByteFallback');
  return (piece) => {
    const hex = hasBytes && /^<0x([0-9A-F]{2})>$/.exec(piece)?.[1];
    return hex ? Buffer.from(hex, 'hex') : Buffer.from(piece.replaceAll('▁', ' '));
  };
}

export function packSpellings(tokens: readonly Uint8Array[]): Spellings {
  let end = 0;
  const offsets = new Uint32Array(tokens.length + 1);
  for (const [id, { length }] of tokens.entries()) {
    end += length;
    offsets[id + 1] = end;
  }
  return { bytes: Uint8Array.from(Buffer.concat(tokens)), offsets };
}
