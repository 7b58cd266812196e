/**
 * Continuous batching. Requests join and leave between steps, and each step feeds the running sequences at once.
 *
 * No choice made here can change a result: draws depend on seed and position, and the kernels on nothing but a row's
 * own tokens. So any cache may be dropped at any time, at the cost of computing it again. The one exception is a request
 * that asks to keep its cache across updates.
 *
 * Attempts at one task often agree for long stretches. Those with the same tokens are fed once, until their draws part them.
 */
import { at, commonPrefixLength, type Sample, type SampleRequest, sum, TemperkitError } from '@temperkit/core';
import { countRound } from '@temperkit/spec-decode';
import { Guides } from '../constraint/guide.ts';
import type { BatchSizes } from '../ops/batch-sizes.ts';
import type { LayerCache } from '../ops/ops.ts';
import { CachePool, type TierLimits } from './cache-pool.ts';
import type { Chosen } from './decode-step.ts';
import { Gauges } from './gauges.ts';
import { dropCaches, footprintOf, forkCaches, longestMatch, type Prefix, rollBack } from './prefixes.ts';
import { canBeTwins, endOf, feedOf, isKept, type Sequence, type SequenceFeed } from './sequence.ts';

/** A request waits a step for another's prompt if that saves it this many tokens. */
const WORTH_WAITING = 8;
/** The rest of the cache is left free for the running sequences to grow into. */
const ADMITTED_SHARE = 0.8;

export interface Decoder {
  version(): number;
  readonly contextLength: number;
  /** A sequence that grows past this is read again from its start. */
  readonly longAfter?: number;
  /** How many tokens may be in caches on the device. A single sequence may exceed it. */
  readonly cacheTokens: number;
  readonly batches: Pick<BatchSizes, 'sequences' | 'stepTokens'>;
  /** Whether `step` also returns a token for each of a feed's `twinChoices`, after the feed's own. */
  readonly feedsTwins?: boolean;
  /** Empty ones, or those that gave `saved`. */
  createCaches(saved?: Float32Array[]): LayerCache[];
  /**
   * Returns one token or several for each feed that has a choice, in order.
   * It leaves the caches holding the feed, and all the tokens that it gives but the last.
   */
  step(feeds: readonly SequenceFeed[]): (Chosen | Chosen[])[];
}

interface Fed {
  sequence: Sequence;
  feed: SequenceFeed;
}

export class Scheduler {
  readonly gauges = new Gauges();
  readonly #decoder: Decoder;
  readonly #guides = new Guides();
  readonly #pool: CachePool;
  readonly #running = new Set<Sequence>();
  #waiting = new Set<Sequence>();
  #scheduled = false;

  constructor(decoder: Decoder, limits: TierLimits) {
    this.#decoder = decoder;
    this.#pool = new CachePool(
      { ...limits, deviceEntries: decoder.batches.sequences },
      (saved) => decoder.createCaches(saved),
      this.gauges,
    );
  }

  sample(request: SampleRequest): Promise<Sample> {
    return new Promise((resolve, reject) => {
      const abort = (): void => sequence.settle(endOf(sequence, this.#decoder.contextLength) ?? 'aborted');
      const sequence: Sequence = {
        request,
        guide: this.#guides.open(request, this.#decoder.contextLength),
        tokens: Array.from(request.prompt),
        caches: [],
        cached: 0,
        version: this.#decoder.version(),
        output: { tokens: [], logprobs: [], versions: [] },
        aloneUntil: 0,
        twins: new Set(),
        hasEnded: false,
        settle: (outcome) => {
          request.signal?.removeEventListener('abort', abort);
          sequence.hasEnded = true;
          this.#waiting.delete(sequence);
          this.#running.delete(sequence);
          sequence.leader?.twins.delete(sequence);
          sequence.leader = undefined;
          this.#release([...sequence.twins]);
          if (typeof outcome !== 'string') {
            dropCaches(sequence);
            reject(outcome.error);
            return;
          }
          // It may have ended among the tokens of one step.
          rollBack(sequence, sequence.tokens.length - 1);
          this.#pool.add(sequence, isKept(sequence));
          resolve({ ...sequence.output, stopReason: outcome });
        },
      };
      const reason = request.signal?.aborted ? 'aborted' : endOf(sequence, this.#decoder.contextLength);
      if (reason) return sequence.settle(reason);
      request.signal?.addEventListener('abort', abort);
      this.#waiting.add(sequence);
      this.#schedule();
    });
  }

  /** Frees the caches that no request is using, unless they are to be kept. */
  dropIdle(): void {
    this.#pool.dropUnkept();
  }

  /** Drops every cache that is not to be kept, as new weights require. Running requests compute theirs again. */
  invalidate(): void {
    this.#preempt([...this.#running].filter((sequence) => !isKept(sequence)));
    this.#pool.dropUnkept();
  }

  /** Ends every request with what it has. */
  close(): void {
    for (const sequence of this.#all()) sequence.settle('aborted');
    this.#pool.clear();
  }

  #all(): Sequence[] {
    return [...[...this.#running].flatMap((sequence) => [...sequence.twins, sequence]), ...this.#waiting];
  }

  /** Steps run from the event loop, so that requests and aborts arrive between them. */
  #schedule(): void {
    if (this.#scheduled || this.#running.size + this.#waiting.size === 0) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      try {
        this.#fitMemory();
        this.#admit();
        this.#takeStock();
        this.#step();
        this.#takeStock();
      } catch (error) {
        // What one request causes has been caught by now. This is a fault in the memory that they share.
        for (const sequence of this.#all()) sequence.settle({ error });
      }
      this.#schedule();
    });
  }

  /** The cache memory, in tokens, that the running sequences need for what they hold so far. */
  #tokensInUse(): number {
    let tokens = footprintOf(this.#running);
    for (const sequence of this.#running) tokens += sequence.tokens.length - sequence.cached;
    return tokens;
  }

  #takeStock(): void {
    const { cacheTokens } = this.#decoder;
    this.#pool.shrinkTo(() => cacheTokens - this.#tokensInUse());
    this.gauges.set('running', sum([...this.#running].map(({ twins }) => 1 + twins.size)));
    this.gauges.set('queued', this.#waiting.size);
    this.gauges.set('cacheUse', this.#tokensInUse() / cacheTokens);
  }

  /** Twins that go their own way are admitted again first, and fork what their leader has computed. */
  #release(twins: readonly Sequence[]): void {
    for (const twin of twins) {
      twin.leader?.twins.delete(twin);
      twin.leader = undefined;
    }
    if (twins.length > 0) this.#waiting = new Set([...twins, ...this.#waiting]);
  }

  #preempt(sequences: readonly Sequence[]): void {
    for (const sequence of sequences) {
      this.#release([...sequence.twins]);
      this.#running.delete(sequence);
      this.#pool.add(sequence, isKept(sequence));
    }
    this.#waiting = new Set([...sequences, ...this.#waiting]);
  }

  #fitMemory(): void {
    while (this.#running.size > 1 && this.#tokensInUse() > this.#decoder.cacheTokens) {
      this.#preempt([...this.#running].slice(-1));
    }
  }

  #admit(): void {
    if (this.#waiting.size === 0) return;
    const version = this.#decoder.version();
    let room = ADMITTED_SHARE * this.#decoder.cacheTokens - this.#tokensInUse();
    let slots = this.#decoder.batches.sequences - this.#running.size;
    // Only what the current weights computed is shared. Older work goes to the request that continues it, and no other.
    const peers = [...this.#running].filter((other) => other.version === version);
    for (const sequence of this.#waiting) {
      const { tokens, request } = sequence;
      const leader =
        this.#decoder.feedsTwins &&
        peers.find((other) => canBeTwins(other, sequence) && hasSameTokens(other, sequence));
      if (leader) {
        this.#waiting.delete(sequence);
        leader.twins.add(sequence);
        sequence.leader = leader;
        this.#count(sequence, tokens.length - 1);
        continue;
      }
      if (slots-- <= 0) return;
      sequence.long = this.#isLong(sequence);
      const isAlike = ({ long }: Prefix): boolean => long === sequence.long;
      const { prefix, length } = longestMatch([...peers, ...this.#pool.resident].filter(isAlike), tokens, version);
      const found = this.#pool.find(tokens, Math.min(request.keepCacheSince ?? version, version), sequence.long);
      const own = found && (found.cached > length || found === prefix) ? found : undefined;
      if (peers.some((other) => isAlike(other) && isWorthWaitingFor(other, tokens, own?.cached ?? length))) continue;
      room -= tokens.length - (!own && peers.some((other) => other === prefix) ? length : 0);
      if (room < 0 && this.#running.size > 0) return;

      try {
        const taken = own && this.#pool.take(own);
        if (taken) Object.assign(sequence, { caches: taken, cached: own.cached, version: own.version });
        else if (prefix) Object.assign(sequence, { caches: forkCaches(prefix, length), cached: length, version });
        else Object.assign(sequence, { caches: this.#decoder.createCaches(), cached: 0, version });
      } catch (error) {
        sequence.settle({ error });
        continue;
      }
      this.#waiting.delete(sequence);
      this.#running.add(sequence);
      this.#count(sequence, sequence.cached);
      if (sequence.version < version) this.gauges.add('keptTokens', sequence.cached);
      else peers.push(sequence);
    }
  }

  #isLong({ tokens }: Sequence): boolean {
    return tokens.length > (this.#decoder.longAfter ?? Infinity);
  }

  /** A twin that parts from its leader has been counted already. */
  #count({ tokens, output }: Sequence, reused: number): void {
    if (output.tokens.length > 0 && reused === tokens.length - 1) return;
    this.gauges.add('promptTokens', tokens.length);
    this.gauges.add('reusedTokens', reused);
  }

  #nextBatch(): Fed[] {
    const { contextLength, longAfter = Infinity } = this.#decoder;
    const suspect = [...this.#running].find(({ cached, aloneUntil }) => cached < aloneUntil);
    const batch = suspect ? [suspect] : [...this.#running];
    // Prompts are read strictly in turn. A long one that was paused must not be overtaken in every round, and start again.
    let spare = this.#decoder.batches.stepTokens - batch.length;
    return batch.flatMap((sequence) => {
      const unread = sequence.tokens.length - sequence.cached;
      if (unread > 1 && spare === 0) return [];
      const count = Math.min(unread, 1 + spare);
      spare -= count - 1;
      try {
        return {
          sequence,
          feed: feedOf(sequence, count, sequence.long ? contextLength : Math.min(contextLength, longAfter + 1)),
        };
      } catch (error) {
        sequence.settle({ error });
        return [];
      }
    });
  }

  /**
   * A failed pass does not say whose fault it was, and leaves its caches half written. So each sequence starts afresh and
   * repeats its part alone. One that is in a second failed pass stays alone, since the batch itself may be the cause.
   */
  #isolate(fed: readonly Fed[]): void {
    for (const { sequence, feed } of fed) {
      sequence.aloneUntil = sequence.aloneUntil > 0 ? Infinity : feed.position + feed.tokens.length;
      dropCaches(sequence);
    }
    this.#preempt(fed.map(({ sequence }) => sequence));
  }

  #step(): void {
    const fed = this.#nextBatch();
    if (fed.length === 0) return;
    let emitted: Chosen[][];
    try {
      emitted = this.#decoder.step(fed.map(({ feed }) => feed)).map((chosen) => [chosen].flat());
    } catch (error) {
      if (fed.length > 1) this.#isolate(fed);
      else at(fed, 0).sequence.settle({ error });
      return;
    }
    for (const { sequence, feed } of fed) sequence.cached += feed.tokens.length;
    const leaders = fed.filter(({ feed }) => feed.choice).map(({ sequence }) => sequence);
    const choosing = leaders.flatMap((sequence) => [sequence, ...sequence.twins]);
    for (const [index, sequence] of choosing.entries()) sequence.cached += at(emitted, index).length - 1;
    for (const [index, sequence] of choosing.entries()) {
      const round = at(emitted, index);
      const { drafted } = at(round, 0);
      if (drafted) {
        sequence.output.drafts ??= { drafted: [], accepted: [] };
        countRound(sequence.output.drafts, drafted, round.length - 1);
      }
      for (const chosen of round) this.#extend(sequence, chosen);
    }
    this.#release(leaders.flatMap((leader) => [...leader.twins].filter((twin) => !hasSameTokens(leader, twin))));
    const grown = leaders.filter((leader) => !leader.hasEnded && leader.long !== this.#isLong(leader));
    if (grown.length > 0) this.#preempt(grown);
  }

  #extend(sequence: Sequence, { token, logprob }: Chosen): void {
    // An earlier token may have ended it, or another request's `onToken` aborted it.
    if (sequence.hasEnded) return;
    if (Number.isNaN(logprob)) {
      const message = `The model's output at position ${sequence.tokens.length} is not finite: its weights have diverged.`;
      sequence.settle({ error: new TemperkitError(message) });
      return;
    }
    sequence.tokens.push(token);
    sequence.output.tokens.push(token);
    sequence.output.logprobs.push(logprob);
    sequence.output.versions.push(this.#decoder.version());
    try {
      sequence.request.onToken?.(token);
    } catch (error) {
      sequence.settle({ error });
    }
    const reason = endOf(sequence, this.#decoder.contextLength);
    if (reason && !sequence.hasEnded) sequence.settle(reason);
  }
}

const hasSameTokens = ({ tokens: a }: Sequence, { tokens: b }: Sequence): boolean =>
  a.length === b.length && a.at(-1) === b.at(-1) && commonPrefixLength(a, b) === a.length;

/** Whether `other` is about to compute enough of `tokens`, beyond the `covered` that can be had now. */
function isWorthWaitingFor(other: Sequence, tokens: readonly number[], covered: number): boolean {
  const shared = Math.min(commonPrefixLength(other.tokens, tokens), tokens.length - 1);
  return shared > other.cached && shared >= covered + WORTH_WAITING;
}
