/** A learner for a draft head. Its target is frozen, and a row's mask marks the tokens that the target sampled. */
import { resolve } from 'node:path';
import {
  at,
  type CheckpointRef,
  DRAFT_LOSSES,
  InputError,
  messageOf,
  type Row,
  type StepOptions,
  type StepResult,
  TemperkitError,
  type TrainDraftOptions,
} from '@temperkit/core';
import { type DraftVocabulary, draftVocabulary, stepWeights } from '@temperkit/spec-decode';
import { z } from 'zod';
import { keepsSlot, Optimizer } from '../learning/optimizer.ts';
import type { ParameterSpec } from '../models/architecture.ts';
import type { PlainPrecision } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import { checkRow } from '../requests.ts';
import { Checkpoint, writeCheckpoint } from '../storage/checkpoint.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { TrainedValues } from '../storage/trained-values.ts';
import { withImages } from '../vision/image-cache.ts';
import { fill, type RowSource, sourceOf } from '../weights/transfer.ts';
import { parametersOf, WeightSet } from '../weights/weight-set.ts';
import { chainBatches } from './chains.ts';
import { type DraftConfig, draftConfigFor } from './config.ts';
import { readDraft, writeDraft } from './folder.ts';
import { buildHead, draftParameters, LOGITS } from './head.ts';
import { Lessons } from './lessons.ts';
import { featureScalesOf, headRows, startOf } from './start.ts';
import { identityOf, type Target } from './target.ts';
import { type Unroller, unroll } from './unroll.ts';
import { inferenceTensors, qatFor, rowsIn, sourceFor } from './weights.ts';

/** Beyond this, larger batches are no faster. */
const USUAL_CHAINS = 512;
/** A token outside the vocabulary may never be accepted, and would make a mean of logarithms infinite. */
const LEAST_ACCEPTANCE = 1e-9;
const MOMENTS = ['mean', 'variance'] as const;

const settingsOf = (options: TrainDraftOptions, vocabularySize: number) =>
  parseAs(
    z.object({
      vocabulary: z.array(z.int().min(0).lt(vocabularySize)).min(1),
      resume: z.object({ location: z.string() }).optional(),
      steps: z.int().min(1).max(16).default(7),
      stepDecay: z.number().gt(0).max(1).default(0.8),
      loss: z.enum(DRAFT_LOSSES).default('lk'),
      seed: z.number().default(0),
    }),
    options,
    'trainDraft',
  );

export class DraftTrainer {
  readonly #target: Target;
  readonly #base: string;
  readonly #vocabulary: DraftVocabulary;
  readonly #logits: { spec: ParameterSpec; rows: RowSource };
  readonly #precision: PlainPrecision;
  readonly #trained: WeightSet;
  readonly #frozen: WeightSet;
  readonly #optimizer: Optimizer;
  readonly #lessons: Lessons;
  readonly #unroller: Omit<Unroller, 'featureScales'>;
  readonly #mostChains: number;
  readonly #config: DraftConfig;

  constructor(
    target: Target,
    origin: { base: ModelFolder; checkpoint: Checkpoint | undefined },
    options: TrainDraftOptions,
    { activationBytes, cacheBytes }: { activationBytes: number; cacheBytes: number },
  ) {
    const { ops, architecture } = target;
    const { base } = origin;
    const identity = identityOf(base, origin.checkpoint);
    const { resume, steps, stepDecay, loss, seed, ...settings } = settingsOf(options, architecture.vocabularySize);
    const vocabulary = draftVocabulary(settings.vocabulary, architecture.vocabularySize);
    const saved = resume && readDraft(resume.location, architecture, identity);
    if (saved && String(saved.vocabulary.ids) !== String(vocabulary.ids)) {
      throw new InputError(`The draft in ${saved.directory} has another vocabulary. Resume with the one that it has.`);
    }
    const checkpoint = resume && new Checkpoint(resume.location, base);
    const optimizerSteps = checkpoint?.manifest.optimizerSteps ?? 0;
    const masters = checkpoint?.tensors('master');
    const optimizer = checkpoint?.manifest.optimizer;

    const config = saved?.config ?? draftConfigFor(base, identity, vocabulary.ids.length);
    const specs = draftParameters(config, architecture);
    if (!saved) config.qat = qatFor(target, specs);
    this.#precision = target.parameters.weight(architecture.ends.head).precision === 'f32' ? 'f32' : 'bf16';
    this.#logits = { spec: at(specs, specs.length - 1), rows: headRows(target, vocabulary) };
    const copied = config.layer || masters ? undefined : new TrainedValues(base, origin.checkpoint);
    const sources = specs.slice(0, -1).map((spec) => {
      const rows = masters ? rowsIn(masters, spec) : startOf(spec, target, copied, seed);
      return sourceFor(config, spec, this.#precision, rows);
    });
    const moments =
      checkpoint && optimizerSteps > 0 ? MOMENTS.map((slot) => [slot, checkpoint.tensors(slot)] as const) : [];
    this.#trained = new WeightSet(ops, sources, true);
    this.#frozen = new WeightSet(ops, [{ ...this.#logits, precision: this.#precision }], false);
    for (const [slot, tensors] of moments) {
      for (const { spec, weight } of this.#trained.parameters) {
        if (keepsSlot(spec, slot, optimizer)) fill(weight, slot, rowsIn(tensors, spec));
      }
    }

    const parameters = parametersOf([this.#trained, this.#frozen], undefined, config.qat);
    const weights = stepWeights(steps, stepDecay);
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    this.#target = target;
    this.#base = base.fingerprint;
    this.#config = config;
    this.#vocabulary = vocabulary;
    this.#optimizer = new Optimizer(this.#trained.parameters, optimizerSteps, optimizer);
    const { featureLayers } = config;
    this.#lessons = new Lessons(target, { featureLayers, pivot: at(vocabulary.ids, 0), keptBytes: cacheBytes });
    this.#unroller = {
      ops,
      head: buildHead(ops, config, parameters, target),
      targetLogits: parameters.projection(LOGITS),
      loss,
      stepWeights: weights.map((weight) => weight / total),
    };
    const chainBytes = 4 * (steps * 2 * architecture.tapeFloats + 5 * vocabulary.ids.length);
    this.#mostChains = Math.max(1, Math.min(USUAL_CHAINS, Math.floor(activationBytes / chainBytes)));
  }

  async accumulate(rows: readonly Row[]): Promise<{ logprobs: Float32Array }[]> {
    const checked = rows.map((row, index) => {
      const sequence = checkRow(row, index, this.#target.architecture);
      if (row.objective.kind !== 'weights') {
        throw new InputError(`accumulate: row ${index}: a draft learns from a weights objective, and from no other.`);
      }
      const logprobs = new Float32Array(sequence.positions.length);
      return { sequence, logprobs, weights: Float32Array.from(row.objective.weights) };
    });
    const taught = checked.filter(({ logprobs }) => logprobs.length > 0);
    const sequences = taught.map(({ sequence }) => sequence);
    const lessons = await withImages(this.#target.images, sequences, (placed) => this.#lessons.of(placed));
    try {
      for (const batch of chainBatches(lessons, this.#unroller.stepWeights.length, this.#mostChains)) {
        this.#config.featureScales ??= featureScalesOf(lessons, this.#config.hidden);
        const unroller = { ...this.#unroller, featureScales: this.#config.featureScales };
        const acceptances = unroll(unroller, lessons, batch, (lesson, index) => at(at(taught, lesson).weights, index));
        for (const [row, { lesson, first }] of batch.chains.entries()) {
          at(taught, lesson).logprobs[first] = Math.log(Math.max(at(acceptances, row), LEAST_ACCEPTANCE));
        }
        this.#optimizer.tokens += batch.chains.length;
      }
    } catch (error) {
      this.#optimizer.discard();
      const lost = 'Everything accumulated since the last step was dropped: send those rows again too.';
      throw new TemperkitError(`accumulate failed: ${messageOf(error)}. ${lost}`, { cause: error });
    }
    return checked.map(({ logprobs }) => ({ logprobs }));
  }

  step(options: StepOptions): Omit<StepResult, 'version'> {
    return this.#optimizer.step(options);
  }

  /** A checkpoint that is also a draft folder. */
  save(directory: string, withOptimizer: boolean): CheckpointRef {
    const { steps } = this.#optimizer;
    const { parameters } = this.#trained;
    const optimizerSteps = withOptimizer && steps > 0 ? steps : null;
    const tensors = [
      ...parameters.map(({ spec, weight }) => ({ spec, rows: sourceOf(weight, 'master') })),
      this.#logits,
    ].flatMap(({ spec, rows }) => inferenceTensors(this.#config, spec, this.#precision, rows));
    const state = { base: this.#base, version: steps, lora: null, optimizerSteps, optimizer: this.#optimizer.name };
    writeCheckpoint(directory, state, parameters, (staging) =>
      writeDraft(staging, this.#config, this.#vocabulary, tensors),
    );
    return { location: resolve(directory), version: steps };
  }

  close(): void {
    this.#trained.release();
    this.#frozen.release();
  }
}
