/** Runs a draft head for a batch of sequences, a token per step. */
import { at, type Random, uniformAt } from '@temperkit/core';
import { type DraftVocabulary, expandRow, sampleFrom, samplingDistribution } from '@temperkit/spec-decode';
import type { Attend } from '../models/architecture.ts';
import type { Activation, Ops } from '../ops/ops.ts';
import { choose } from '../sampling/decode-step.ts';
import type { SequenceFeed } from '../sampling/sequence.ts';
import { Tape } from '../tape.ts';
import type { DraftCache } from './cache.ts';
import type { DraftHead } from './head.ts';

/** A backlog of features is read this many at a time. */
const MOST_ROWS = 512;

/** One sequence's draft for one round. */
export interface Draft {
  feed: SequenceFeed;
  cache: DraftCache;
  /** The most tokens to draft. */
  count: number;
  /** In the target's ids. */
  tokens: number[];
  /** Present under the rule that resamples: the draws, and the distribution that each token was drawn from. */
  sampled?: { random: Random; rows: Float64Array[] };
}

export class Drafter {
  readonly #ops: Ops;
  readonly #head: DraftHead;
  readonly #vocabulary: DraftVocabulary;

  constructor(ops: Ops, head: DraftHead, vocabulary: DraftVocabulary) {
    this.#ops = ops;
    this.#head = head;
    this.#vocabulary = vocabulary;
  }

  /** If more than `usual` features are unread, as after a prompt, reads all but the last. */
  catchUp(draft: Draft, usual: number): void {
    const { cache } = draft;
    if (cache.length - cache.keys.length <= usual) return;
    while (cache.keys.length < cache.length - 1) {
      const count = Math.min(MOST_ROWS, cache.length - 1 - cache.keys.length);
      Tape.with(this.#ops, 'keep', (tape) => this.#read(tape, [draft], [count]));
    }
  }

  /** Fills in the drafts' tokens, up to a stop token. The caches keep only what the target's own features gave. */
  propose(drafts: readonly Draft[]): void {
    const ops = this.#ops;
    Tape.with(ops, 'keep', (tape) => {
      const unread = drafts.map(({ cache }) => cache.length - cache.keys.length);
      let output = this.#read(tape, drafts, unread);
      for (let live = drafts; ; ) {
        this.#extend(live, this.#head.logits(tape, output));
        const rows = [...live.keys()].filter((row) => goesOn(at(live, row)));
        if (rows.length === 0) return;
        const before = live;
        live = rows.map((row) => at(before, row));
        output = this.#head.step(tape, {
          features: tape.record(ops.gatherRows(output, Int32Array.from(rows)), output),
          tokens: Int32Array.from(live, ({ tokens }) => at(tokens, tokens.length - 1)),
          positions: Int32Array.from(live, ({ cache }) => cache.keys.length),
          attend: this.#attendOver(live, new Array(live.length).fill(1)),
        });
      }
    });
    for (const { cache } of drafts) cache.keys.truncate(cache.length);
  }

  /** Feeds the head each sequence's next `counts` features. Returns its output for the last of each. */
  #read(tape: Tape, drafts: readonly Draft[], counts: readonly number[]): Activation {
    const rows = drafts.flatMap(({ cache, feed }, index) =>
      Array.from({ length: at(counts, index) }, (_, i) => {
        const position = cache.keys.length + i;
        return { position, features: at(cache.features, position), token: at(feed.history, position + 1) };
      }),
    );
    const width = at(rows, 0).features.length;
    const features = new Float32Array(rows.length * width);
    for (const [index, row] of rows.entries()) features.set(row.features, index * width);
    let end = -1;
    return this.#head.step(tape, {
      features: this.#head.fuse(tape, tape.constant(this.#ops.upload(features, rows.length, width))),
      tokens: Int32Array.from(rows, ({ token }) => token),
      positions: Int32Array.from(rows, ({ position }) => position),
      attend: this.#attendOver(drafts, counts),
      outputs: Int32Array.from(counts, (count) => {
        end += count;
        return end;
      }),
    });
  }

  #attendOver(drafts: readonly Draft[], counts: readonly number[]): Attend {
    const caches = drafts.map(({ cache }) => cache.keys);
    return (tape, qkv) => tape.constant(this.#ops.cachedAttention(qkv, this.#head.heads, caches, counts));
  }

  /**
   * Adds a token to each draft. One that must match is drawn with the very draw that the target will use there. Both
   * invert a distribution function over ids in the same order, so where the two distributions are close they agree.
   */
  #extend(drafts: readonly Draft[], logits: Activation): void {
    const { ids } = this.#vocabulary;
    const choices = drafts.map(({ feed: { request, history }, tokens }) => ({
      temperature: request.temperature ?? 1,
      topP: request.topP ?? 1,
      topK: request.topK,
      draw: uniformAt(request.seed, history.length + tokens.length),
    }));
    const matching = choose(this.#ops, logits, choices);
    const values = drafts.some(({ sampled }) => sampled) ? logits.dataSync<'float32'>() : undefined;
    for (const [row, { sampled, tokens }] of drafts.entries()) {
      if (sampled && values) {
        const own = samplingDistribution(values.subarray(row * ids.length, (row + 1) * ids.length), at(choices, row));
        sampled.rows.push(expandRow(own, this.#vocabulary));
        tokens.push(at(ids, sampleFrom(own, sampled.random())));
      } else {
        tokens.push(at(ids, at(matching, row).token));
      }
    }
  }
}

const goesOn = ({ tokens, count, feed }: Draft): boolean =>
  tokens.length < count && !feed.request.stop?.includes(at(tokens, tokens.length - 1));
