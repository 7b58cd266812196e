/**
 * Continuous batching. Requests join and leave between steps, and each step feeds every running sequence at once.
 *
 * No choice made here can change a result: draws depend on seed and position, and the kernels on nothing but a row's
 * own tokens. So any cache may be dropped at any time, at the cost of computing it again.
 */
import { at, commonPrefixLength, type Sample, type SampleRequest, TemperkitError, uniformAt } from '@temperkit/core';
import { type Guide, Guides } from '../constraint/guide.ts';
import type { LayerCache } from '../ops/ops.ts';
import type { Chosen, Feed } from './decode-step.ts';
import { dropCaches, forkCaches, IdlePrefixes, longestMatch, type Prefix } from './prefixes.ts';

const MOST_SEQUENCES = 96;
const MOST_STEP_TOKENS = 512;
/** A request waits a step for another's prompt if that saves it this many tokens. */
const WORTH_WAITING = 8;

export interface Decoder {
  version(): number;
  readonly contextLength: number;
  /** How many tokens may be in caches. A single sequence may exceed it. */
  readonly cacheTokens: number;
  createCaches(): LayerCache[];
  step(feeds: readonly Feed[]): Chosen[];
}

interface Sequence extends Prefix {
  tokens: number[];
  request: SampleRequest;
  guide: Guide | undefined;
  output: Omit<Sample, 'stopReason'>;
  settle(outcome: Sample['stopReason'] | { error: unknown }): void;
}

/** The cache memory, in tokens, that sequences need for what they hold so far. */
const tokensIn = (sequences: Iterable<Sequence>): number =>
  [...sequences].reduce((sum, { tokens, caches, cached }) => sum + at(caches, 0).footprint + tokens.length - cached, 0);

export class Scheduler {
  readonly #decoder: Decoder;
  readonly #guides = new Guides();
  readonly #idle = new IdlePrefixes();
  readonly #running = new Set<Sequence>();
  #waiting = new Set<Sequence>();
  #scheduled = false;

  constructor(decoder: Decoder) {
    this.#decoder = decoder;
  }

  sample(request: SampleRequest): Promise<Sample> {
    return new Promise((resolve, reject) => {
      const abort = (): void => sequence.settle('aborted');
      const sequence: Sequence = {
        request,
        guide: this.#guides.open(request, this.#decoder.contextLength),
        tokens: Array.from(request.prompt),
        caches: [],
        cached: 0,
        output: { tokens: [], logprobs: [], versions: [] },
        settle: (outcome) => {
          request.signal?.removeEventListener('abort', abort);
          this.#waiting.delete(sequence);
          const wasRunning = this.#running.delete(sequence);
          if (typeof outcome !== 'string') {
            dropCaches(sequence);
            reject(outcome.error);
            return;
          }
          if (wasRunning) this.#idle.add({ tokens: sequence.tokens, caches: sequence.caches, cached: sequence.cached });
          resolve({ ...sequence.output, stopReason: outcome });
        },
      };
      const reason = request.signal?.aborted ? 'aborted' : this.#stopReason(sequence);
      if (reason) return sequence.settle(reason);
      request.signal?.addEventListener('abort', abort);
      this.#waiting.add(sequence);
      this.#schedule();
    });
  }

  /** Frees the caches that no request is using. */
  dropIdle(): void {
    this.#idle.clear();
  }

  /** Drops every cache, as new weights require. Running requests compute theirs again, and carry on. */
  invalidate(): void {
    this.#idle.clear();
    this.#preempt([...this.#running]);
  }

  /** Ends every request with what it has. */
  close(): void {
    for (const sequence of [...this.#running, ...this.#waiting]) sequence.settle('aborted');
    this.#idle.clear();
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
        this.#step();
      } catch (error) {
        for (const sequence of [...this.#running, ...this.#waiting]) sequence.settle({ error });
      }
      this.#idle.shrinkTo(this.#decoder.cacheTokens - tokensIn(this.#running));
      this.#schedule();
    });
  }

  #preempt(sequences: readonly Sequence[]): void {
    for (const sequence of sequences) {
      this.#running.delete(sequence);
      dropCaches(sequence);
    }
    this.#waiting = new Set([...sequences, ...this.#waiting]);
  }

  #fitMemory(): void {
    while (this.#running.size > 1 && tokensIn(this.#running) > this.#decoder.cacheTokens) {
      this.#preempt([...this.#running].slice(-1));
    }
  }

  #admit(): void {
    // A fifth is left free for the running sequences to grow into.
    let room = 0.8 * this.#decoder.cacheTokens - tokensIn(this.#running);
    let seats = MOST_SEQUENCES - this.#running.size;
    for (const sequence of this.#waiting) {
      const { tokens } = sequence;
      if (seats-- <= 0) return;
      const { prefix, length } = longestMatch([...this.#running, ...this.#idle.prefixes], tokens);
      const isWorthWaitingFor = (other: Sequence): boolean => {
        const shared = Math.min(commonPrefixLength(other.tokens, tokens), tokens.length - 1);
        return shared > other.cached && shared >= length + WORTH_WAITING;
      };
      if ([...this.#running].some(isWorthWaitingFor)) continue;
      room -= tokens.length - length;
      if (room < 0 && this.#running.size > 0) return;
      sequence.caches = prefix ? forkCaches(prefix, length) : this.#decoder.createCaches();
      sequence.cached = length;
      this.#waiting.delete(sequence);
      this.#running.add(sequence);
    }
  }

  #step(): void {
    // Every sequence gets one token, and prompts share what is left.
    let spare = MOST_STEP_TOKENS - this.#running.size;
    const sequences = [...this.#running];
    const feeds = sequences.map(({ tokens, caches, cached, request, guide }): Feed => {
      const end = Math.min(tokens.length, cached + 1 + spare);
      spare -= end - cached - 1;
      const { temperature = 1, topP = 1, seed } = request;
      const choice =
        end === tokens.length ? { temperature, topP, draw: uniformAt(seed, end), allowed: guide?.(tokens) } : undefined;
      return { caches, position: cached, tokens: tokens.slice(cached, end), choice };
    });
    if (feeds.length === 0) return;
    const chosen = this.#decoder.step(feeds);
    for (const [index, sequence] of sequences.entries()) sequence.cached += at(feeds, index).tokens.length;
    const choosing = sequences.filter((_, index) => at(feeds, index).choice);
    for (const [index, sequence] of choosing.entries()) this.#extend(sequence, at(chosen, index));
  }

  #extend(sequence: Sequence, { token, logprob }: Chosen): void {
    // Another request's `onToken` may have aborted this one.
    if (!this.#running.has(sequence)) return;
    if (Number.isNaN(logprob)) {
      const message = `The model's output at position ${sequence.tokens.length} is not finite: its weights have diverged.`;
      sequence.settle({ error: new TemperkitError(message) });
      return;
    }
    sequence.tokens.push(token);
    sequence.output.tokens.push(token);
    sequence.output.logprobs.push(logprob);
    sequence.output.versions.push(this.#decoder.version());
    const reason = sequence.request.stop?.includes(token) ? 'stop' : this.#stopReason(sequence);
    if (reason) sequence.settle(reason);
    sequence.request.onToken?.(token);
  }

  #stopReason({ request, output, tokens }: Sequence): 'length' | 'context' | undefined {
    if (output.tokens.length >= request.maxTokens) return 'length';
    return tokens.length >= this.#decoder.contextLength ? 'context' : undefined;
  }
}
