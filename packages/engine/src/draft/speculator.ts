/** Speculative decoding, as the step of the scheduler's decoder: draft, verify in one pass, and roll back. */
import { at, createRandom, type DraftOptions, deriveSeed, InputError, type OpenOptions } from '@temperkit/core';
import { adaptiveLength, type DraftLength, fixedLength } from '@temperkit/spec-decode';
import { z } from 'zod';
import type { LayerCache } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import type { Chosen } from '../sampling/decode-step.ts';
import type { SequenceFeed } from '../sampling/sequence.ts';
import type { Checkpoint } from '../storage/checkpoint.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { parametersOf, WeightSet } from '../weights/weight-set.ts';
import { DraftCache } from './cache.ts';
import { type Draft, Drafter } from './drafter.ts';
import { type DraftFolder, draftBeside, readDraft } from './folder.ts';
import { buildHead, type DraftHead } from './head.ts';
import { identityOf, type Target } from './target.ts';
import { verify } from './verify.ts';
import { rowsIn, sourceFor } from './weights.ts';

/** A recurrent cache rolls back 16 tokens, of which one is the token before the draft. */
const LONGEST_DRAFT = 15;
/** Every row of a round has logits over the whole vocabulary. */
const MOST_ROWS = 256;

const optionsSchema = z.strictObject({
  directory: z.string().min(1).optional(),
  length: z.int().min(0).max(LONGEST_DRAFT).optional(),
  rule: z.enum(['match', 'resample']).optional(),
});

export interface FoundDraft extends Omit<DraftOptions, 'directory'> {
  folder: DraftFolder;
}

/** The head that a model is to be opened with, checked against it. */
export function findDraft(
  base: ModelFolder,
  checkpoint: Checkpoint | undefined,
  { draft, train }: OpenOptions,
): FoundDraft | undefined {
  if (draft === false) return undefined;
  const { directory: named, ...options } = parseAs(optionsSchema, draft ?? {}, 'open: draft');
  if (train && draft) {
    throw new InputError('open: a draft head fits one set of weights, so it cannot go with train. Leave out one.');
  }
  const directory = named ?? (train || checkpoint ? undefined : draftBeside(base.directory));
  if (directory) return { ...options, folder: readDraft(directory, base.architecture, identityOf(base, checkpoint)) };
  if (!draft) return undefined;
  throw new InputError(`open: ${(checkpoint ?? base).directory} has no draft head. Name one as draft.directory.`);
}

export class Speculator {
  /** What a token costs in the head's cache, in floats. */
  readonly cacheFloats: number;
  readonly #target: Target;
  readonly #weights: WeightSet;
  readonly #head: DraftHead;
  readonly #drafter: Drafter;
  readonly #layers: readonly number[];
  readonly #lengths: DraftLength;
  readonly #resamples: boolean;

  constructor(target: Target, { folder, length, rule }: FoundDraft) {
    const { config, tensors, parameters, vocabulary } = folder;
    const sources = parameters.map((spec) => sourceFor(config, spec, tensors.precisionOf(spec), rowsIn(tensors, spec)));
    this.#target = target;
    this.#weights = new WeightSet(target.ops, sources, false);
    this.#head = buildHead(target.ops, config, parametersOf([this.#weights], undefined, config.qat), target);
    this.#drafter = new Drafter(target.ops, this.#head, vocabulary);
    this.#layers = config.featureLayers;
    this.#lengths = length === undefined ? adaptiveLength() : fixedLength(length);
    this.#resamples = rule === 'resample';
    this.cacheFloats = 3 * config.hidden + 2 * this.#head.heads.keys * this.#head.heads.size;
  }

  createCaches(saved?: readonly Float32Array[]): LayerCache[] {
    const { ops, network } = this.#target;
    return [...network.createCaches(saved?.slice(0, -1)), DraftCache.create(ops, this.#head.heads, saved?.at(-1))];
  }

  step(feeds: readonly SequenceFeed[]): Chosen[][] {
    // A step that reads a prompt is bound by arithmetic, so a draft would not be free, nor its cost measurable.
    const isRound = feeds.every(({ tokens, choice }) => tokens.length === 1 && choice) && feeds.some(canDraft);
    const most = Math.max(0, Math.floor(MOST_ROWS / feeds.length) - 1);
    const length = isRound ? Math.min(most, this.#lengths.next(feeds.length)) : 0;
    const drafts = feeds.map((feed) => this.#plan(feed, length));
    const drafting = drafts.filter(({ count }) => count > 0);
    const called = performance.now();
    for (const draft of drafting) this.#drafter.catchUp(draft, LONGEST_DRAFT + 1);

    const start = performance.now();
    if (drafting.length > 0) this.#drafter.propose(drafting);
    const emitted = verify(this.#target, this.#layers, drafts);
    if (isRound) {
      this.#lengths.record({
        drafted: Math.max(...drafts.map(({ tokens }) => tokens.length)),
        accepted: emitted.map((chosen) => chosen.length - 1),
        cost: performance.now() - start,
        setupCost: start - called,
      });
    }
    return emitted.flatMap(([first, ...rest], index) =>
      first ? [[{ ...first, drafted: at(drafts, index).tokens.length }, ...rest]] : [],
    );
  }

  close(): void {
    this.#weights.release();
  }

  #plan(feed: SequenceFeed, length: number): Draft {
    const { caches, request, room, position } = feed;
    const cache = caches.at(-1);
    if (!(cache instanceof DraftCache)) throw new RangeError("the last of a sequence's caches must be its draft's");
    const count = canDraft(feed) ? Math.min(length, room - 1) : 0;
    // The accept rule knows no top-k, so such a request is matched.
    if (!this.#resamples || count === 0 || request.temperature === 0 || request.topK)
      return { feed, cache, count, tokens: [] };
    // A position that is drafted again must not reuse a discarded draw, so each round has a stream of its own.
    const random = createRandom(deriveSeed(request.seed, 'draft', position));
    return { feed, cache, count, tokens: [], sampled: { random, rows: [] } };
  }
}

/** The head needs one token's features to start from, and knows nothing of a constraint. */
const canDraft = ({ position, room, request }: SequenceFeed): boolean =>
  position > 0 && room > 1 && !request.constraint;
