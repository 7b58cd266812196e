import { resolve } from 'node:path';
import {
  at,
  type CheckpointRef,
  InputError,
  type Learner,
  type Likeliest,
  type LikeliestRequest,
  type Model,
  messageOf,
  type Row,
  type Sample,
  type SampleRequest,
  type SamplerStatus,
  type ScoreRequest,
  type StepOptions,
  type StepResult,
  TemperkitError,
} from '@temperkit/core';
import { objectiveGradient } from '@temperkit/rl';
import { type FoundDraft, Speculator } from './draft/speculator.ts';
import { targetOf } from './draft/target.ts';
import { Balancer } from './learning/balancer.ts';
import { likeliestTokens } from './learning/likeliest.ts';
import { atLength, runByLength } from './learning/long-sequences.ts';
import type { Scored } from './learning/micro-batches.ts';
import { Optimizer } from './learning/optimizer.ts';
import type { Trainer } from './learning/passes.ts';
import type { LoadedWeights } from './load.ts';
import { cacheBytesOf } from './models/architecture.ts';
import type { Ops } from './ops/ops.ts';
import { checkCut, checkRow, checkSample, checkScore } from './requests.ts';
import type { TierLimits } from './sampling/cache-pool.ts';
import { decodeStep } from './sampling/decode-step.ts';
import type { Gauges } from './sampling/gauges.ts';
import { type Decoder, Scheduler } from './sampling/scheduler.ts';
import { writeCheckpoint } from './storage/checkpoint.ts';
import type { ModelFolder } from './storage/model-folder.ts';
import { type WithMedia, withImages } from './vision/image-cache.ts';
import { parametersOf, type WeightSet } from './weights/weight-set.ts';

/** With MXFP8 the tape also holds a rounded copy of some projections' inputs, which are under half of it. */
const MXFP8_TAPE_GROWTH = 1.5;

export interface MemoryLimits extends TierLimits {
  activationBytes: number;
  cacheBytes: number;
}

/** One network under both the sampler and the trainer. It computes on the calling thread. */
export class LocalModel implements Model {
  version: number;
  readonly learner?: Learner;
  readonly weights: LoadedWeights;
  readonly #base: ModelFolder;
  readonly #trainer: Trainer;
  readonly #scheduler: Scheduler;
  readonly #speculator: Speculator | undefined;
  /** The score requests of this turn of the event loop, which run as one batch. */
  #scoring: { sequences: Scored[]; results: Promise<Float32Array[]> } | undefined;
  /** Those, and the ones whose images are still being encoded. */
  readonly #unscored = new Set<Promise<unknown>>();
  #closed = false;

  constructor(ops: Ops, base: ModelFolder, weights: LoadedWeights, limits: MemoryLimits, draft?: FoundDraft) {
    const { cacheBytes } = limits;
    const activationBytes = limits.activationBytes / (weights.qat?.activations ? MXFP8_TAPE_GROWTH : 1);
    const { architecture } = base;
    const balancer = weights.balanceExperts ? new Balancer() : undefined;
    const network = architecture.build(ops, {
      ...parametersOf(weights.sets, weights.lora, weights.qat),
      onRoute: balancer?.observe,
      imageRows: weights.images?.rowsOf,
    });
    this.version = weights.version;
    this.weights = weights;
    this.#base = base;
    this.#trainer = { ops, network, architecture, lora: weights.lora, activationBytes, balancer };
    const speculator = draft && new Speculator(targetOf(ops, base, weights), draft);
    this.#speculator = speculator;
    const tokenBytes = cacheBytesOf(architecture, ops.onGpu) + 4 * (speculator?.cacheFloats ?? 0);
    const decoder: Decoder = {
      version: () => this.version,
      contextLength: architecture.contextLength,
      longAfter: architecture.longAfter,
      cacheTokens: cacheBytes / tokenBytes,
      batches: ops.batches,
      feedsTwins: !speculator,
      createCaches: (saved) => (speculator ?? network).createCaches(saved),
      step: (feeds) => speculator?.step(feeds) ?? decodeStep(ops, network, feeds),
    };
    this.#scheduler = new Scheduler(decoder, { ...limits, tokenBytes });
    if (weights.trainable) this.learner = this.#createLearner(weights.trainable);
  }

  get gauges(): Gauges {
    return this.#scheduler.gauges;
  }

  status(): SamplerStatus {
    return this.gauges.read();
  }

  async sample(request: SampleRequest): Promise<Sample> {
    this.#checkOpen();
    checkSample(request, this.#base.architecture);
    const { prompt: tokens, media, signal } = request;
    return this.#withImages(
      { tokens, media },
      ({ tokens: prompt }) => this.#scheduler.sample({ ...request, prompt }),
      signal,
    );
  }

  async score(request: ScoreRequest): Promise<Float32Array> {
    this.#checkOpen();
    const result = this.#withImages(checkScore(request, this.#base.architecture), (sequence) => this.#score(sequence));
    this.#unscored.add(result);
    return result.finally(() => this.#unscored.delete(result));
  }

  async #score(sequence: Scored): Promise<Float32Array> {
    if (!this.#scoring) {
      const sequences: Scored[] = [];
      const results = new Promise((next) => setImmediate(next)).then(() => {
        this.#scoring = undefined;
        return runByLength(this.#trainer, sequences);
      });
      this.#scoring = { sequences, results };
    }
    const index = this.#scoring.sequences.push(sequence) - 1;
    return at(await this.#scoring.results, index);
  }

  async likeliest(request: LikeliestRequest): Promise<Likeliest> {
    this.#checkOpen();
    const cut = checkCut(request);
    return this.#withImages(checkScore(request, this.#base.architecture), (sequence) =>
      likeliestTokens(atLength(this.#trainer, sequence.tokens.length), sequence, cut),
    );
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#scheduler.close();
    await this.#scoresDone();
    for (const set of this.weights.sets) set.release();
    this.#speculator?.close();
    this.#trainer.ops.trim();
  }

  #checkOpen(): void {
    if (this.#closed) throw new InputError('The model is closed.');
  }

  async #scoresDone(): Promise<void> {
    await Promise.allSettled(this.#unscored);
  }

  async #withImages<S extends WithMedia, T>(
    sequence: S,
    use: (sequence: S) => T | Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const ifOpen = (placed: S[]): T | Promise<T> => {
      this.#checkOpen();
      return use(at(placed, 0));
    };
    return withImages(this.weights.images, [sequence], ifOpen, signal);
  }

  #createLearner({ parameters }: WeightSet): Learner {
    const optimizer = new Optimizer(
      parameters,
      this.weights.optimizerSteps,
      this.weights.optimizer,
      this.#trainer.balancer,
    );
    // Taken now, so that saving still works if the base's folder is moved during training.
    const base = this.#base.fingerprint;
    // Calls take effect in the order in which they were made, and after the scores that were asked for before them.
    let last: Promise<unknown> = Promise.resolve();
    const inTurn = <T>(work: () => T | Promise<T>): Promise<T> => {
      const result = Promise.allSettled([last, this.#scoresDone()]).then(() => {
        this.#checkOpen();
        return work();
      });
      last = result;
      return result;
    };
    return {
      accumulate: (rows) =>
        inTurn(() => {
          const sequences = rows.map((row, index) => checkRow(row, index, this.#base.architecture));
          return withImages(this.weights.images, sequences, (placed) => this.#accumulate(optimizer, rows, placed));
        }),
      step: (options = {}) => inTurn(() => this.#step(optimizer, options)),
      save: ({ directory, optimizer: withOptimizer = true } = {}) =>
        inTurn((): CheckpointRef => {
          if (!directory) throw new InputError('save: the engine keeps checkpoints in folders. Give a directory.');
          const optimizerSteps = withOptimizer && optimizer.steps > 0 ? optimizer.steps : null;
          const { lora = null, qat, quantize } = this.weights;
          const state = { base, version: this.version, lora, qat, quantize };
          writeCheckpoint(directory, { ...state, optimizerSteps, optimizer: optimizer.name }, parameters);
          return { location: resolve(directory), version: this.version };
        }),
    };
  }

  #accumulate(optimizer: Optimizer, rows: readonly Row[], sequences: Scored[]): { logprobs: Float32Array }[] {
    this.#checkOpen();
    // The coming step makes them stale, and the tape can use their memory.
    this.#scheduler.dropIdle();
    try {
      const results = runByLength(
        this.#trainer,
        sequences,
        (row, first, logprobs) => Float32Array.from(objectiveGradient(at(rows, row).objective, logprobs, first)),
        rows.map(
          ({ objective }) =>
            (objective.kind === 'weights' && objective.supervised && this.#base.architecture.nextToken?.lossWeight) ||
            0,
        ),
      );
      optimizer.tokens += sequences.reduce((sum, { positions }) => sum + positions.length, 0);
      return results.map((logprobs) => ({ logprobs }));
    } catch (error) {
      // Half a backward pass must not be stepped on.
      optimizer.discard();
      const lost = 'Everything accumulated since the last step was dropped: send those rows again too.';
      throw new TemperkitError(`accumulate failed: ${messageOf(error)}. ${lost}`, { cause: error });
    }
  }

  #step(optimizer: Optimizer, options: StepOptions): StepResult {
    const result = optimizer.step(options);
    if (!result.skipped) {
      this.version++;
      this.#scheduler.invalidate();
    }
    return { ...result, version: this.version };
  }
}
