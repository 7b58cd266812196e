/** SFT's spans in three typed arrays: five bytes a token, outside the heap. */

import { createHash, type Hash } from 'node:crypto';
import type { TrainingSpan } from '@temperkit/chat';
import { at, type Media, mediaKey, mediaOf } from '@temperkit/core';

export interface SftSpan {
  tokens: Int32Array;
  mask: Uint8Array;
  media?: Media[];
}

export interface PackedSpans extends Omit<SftSpan, 'media'> {
  /** Where each span ends. */
  ends: Uint32Array;
  /** By the number of the span, for those that have any. */
  media?: Map<number, Media[]>;
}

/** The line that `digest` takes for a span. */
const lineOf = ({ tokens, mask, media }: TrainingSpan | SftSpan): string =>
  `{"tokens":[${tokens.join()}],"mask":[${mask.join()}]}${mediaKey({ media })}\n`;
const hexOf = (hash: Hash): string => hash.digest('hex').slice(0, 16);

/** Identifies SFT's rows in a run's state. */
export const digestOfSpans = (spans: readonly SftSpan[]): string =>
  hexOf(spans.reduce((hash, span) => hash.update(lineOf(span)), createHash('sha256')));

export class SpanPacker {
  readonly #hash = createHash('sha256');
  readonly #ends: number[] = [];
  readonly #media = new Map<number, Media[]>();
  #tokens = new Int32Array(1024);
  #mask = new Uint8Array(1024);

  add(span: TrainingSpan): void {
    const start = this.#ends.at(-1) ?? 0;
    const end = start + span.tokens.length;
    if (end > this.#tokens.length) {
      const [tokens, mask] = [new Int32Array(2 * end), new Uint8Array(2 * end)];
      tokens.set(this.#tokens);
      mask.set(this.#mask);
      [this.#tokens, this.#mask] = [tokens, mask];
    }
    this.#tokens.set(span.tokens, start);
    this.#mask.set(span.mask, start);
    if (span.media) this.#media.set(this.#ends.length, span.media);
    this.#ends.push(end);
    this.#hash.update(lineOf(span));
  }

  /** The spans, with their `digestOfSpans`. */
  finish(): PackedSpans & { digest: string } {
    const length = this.#ends.at(-1) ?? 0;
    const [tokens, mask] = [this.#tokens.slice(0, length), this.#mask.slice(0, length)];
    return { tokens, mask, ends: Uint32Array.from(this.#ends), media: this.#media, digest: hexOf(this.#hash) };
  }
}

/** Views, which share the packed arrays. */
export function unpackSpans({ tokens, mask, ends, media }: PackedSpans): SftSpan[] {
  return Array.from(ends, (end, index) => {
    const start = index === 0 ? 0 : at(ends, index - 1);
    return {
      tokens: tokens.subarray(start, end),
      mask: mask.subarray(start, end),
      ...mediaOf({ media: media?.get(index) }),
    };
  });
}

/** The longest run of trained tokens, which is a turn. */
export function longestReplyIn(mask: Iterable<number>): number {
  let [longest, run] = [0, 0];
  for (const trained of mask) {
    run = trained ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}
