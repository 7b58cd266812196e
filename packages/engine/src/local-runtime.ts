import { statSync } from 'node:fs';
import { join } from 'node:path';
import type {
  AddTokensOptions,
  CheckpointRef,
  CostEstimate,
  EstimateOptions,
  ExportOptions,
  MemoryEstimate,
  MergeOptions,
  Model,
  ModelInfo,
  OpenOptions,
  Runtime,
  TrainDraftOptions,
} from '@temperkit/core';
import { machineMemory } from '@temperkit/core/node';
import { z } from 'zod';
import { copyDraft, readDraft } from './draft/folder.ts';
import { findDraft } from './draft/speculator.ts';
import { identityOf, targetOf } from './draft/target.ts';
import { DraftTrainer } from './draft/trainer.ts';
import { withDraftLearner } from './draft-learner.ts';
import { estimateMemory, layoutOf, likelyLayoutOf, weightBytesOf } from './estimate/memory.ts';
import { type Sizes, sizesOf } from './estimate/sizes.ts';
import { estimateSpeed } from './estimate/speed.ts';
import { resolveModel } from './hub/resolve.ts';
import { Loader } from './load.ts';
import { LocalModel } from './local-model.ts';
import { writeFitted } from './merging/merge.ts';
import { sizeOf } from './models/architecture.ts';
import { openOps } from './ops/backends.ts';
import { checkRunsOnGpu } from './ops/gpu.ts';
import type { Ops } from './ops/ops.ts';
import { type RuntimeOptions, type Settings, settingsOf } from './options.ts';
import { parseAs } from './parse.ts';
import { isAdapter } from './peft/config.ts';
import { openFolder, resolveBase } from './peft/open.ts';
import { writeAdapter } from './peft/write.ts';
import { checkTokens } from './requests.ts';
import { writeWithTokens } from './storage/add-tokens.ts';
import { Checkpoint } from './storage/checkpoint.ts';
import { exportModel } from './storage/export.ts';
import { requireTunedFrom, writeMerged } from './storage/merge.ts';
import { CONFIG_FILE, ModelFolder, readConfig } from './storage/model-folder.ts';
import { Towers } from './vision/towers.ts';

const base = z.string().min(1);
const checkpoint = z.object({ location: z.string() });
const openSchema = z.object({
  base,
  checkpoint: checkpoint.optional(),
  train: z.unknown().optional(),
  resetOptimizer: z.boolean().optional(),
  balanceExperts: z.boolean().optional(),
  seed: z.number().optional(),
  machineMemory: z.number().positive().optional(),
});
const exportSchema = z.object({
  base,
  checkpoint: checkpoint.optional(),
  directory: z.string().min(1),
  format: z.enum(['safetensors', 'peft']).optional(),
  dtype: z.enum(['f32', 'bf16']).optional(),
  shardBytes: z.number().positive().optional(),
  draft: z.string().min(1).optional(),
});
const addTokensSchema = z.object({
  base,
  directory: z.string().min(1),
  tokens: z.array(z.object({ id: z.int().positive(), like: z.array(z.int().nonnegative()) })),
});
const sequences = z.array(z.array(z.int().nonnegative()).min(1)).min(1);
const mergeSchema = z.object({
  base,
  directory: z.string().min(1),
  models: z.union(
    [
      z.array(z.object({ model: base, weight: z.number(), sequences: z.undefined().optional() })).min(1),
      z.array(z.object({ model: base, weight: z.number().positive(), sequences })).min(1),
    ],
    'expected models with a weight each, and for a fit a positive weight and sequences of token ids for every one',
  ),
});

/** Changes whenever one of the folder's files does. */
function stampOf({ files }: ModelFolder): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`).join();
}

/** The engine on the calling thread. `createRuntime` runs one of these in a worker. */
export class LocalRuntime implements Runtime {
  readonly name: string;
  readonly #settings: Settings;
  readonly #onDownload: RuntimeOptions['onDownload'];
  readonly #folders = new Map<string, { directory: string; folder: ModelFolder; stamp: string }>();
  #device: Promise<{ ops: Ops; loader: Loader; towers: Towers }> | undefined;

  constructor(options: RuntimeOptions = {}) {
    this.#settings = settingsOf(options);
    this.#onDownload = options.onDownload;
    this.name = this.#settings.backend ?? 'native';
  }

  async describe(name: string, { signal }: { signal?: AbortSignal } = {}): Promise<ModelInfo> {
    const { directory, architecture, fingerprint } = await this.#folder(name, signal);
    const { name: family, vocabularySize, contextLength, vision } = architecture;
    const parameters = architecture.parameters.reduce((sum, spec) => sum + sizeOf(spec), 0);
    const info = { directory, architecture: family, parameters, vocabularySize, contextLength, fingerprint };
    return vision ? { ...info, readsImages: true } : info;
  }

  async open(options: OpenOptions): Promise<LocalModel> {
    const folder = await this.#folder(parseAs(openSchema, options, 'open').base);
    checkRunsOnGpu(this.#settings, folder.architecture);
    const { ops, loader, towers } = await this.device();
    const saved = options.checkpoint && new Checkpoint(options.checkpoint.location, folder);
    const draft = findDraft(folder, saved, options);
    const weights = { images: towers.cacheOf(folder), ...loader.load(folder, saved, options) };
    try {
      return new LocalModel(ops, folder, weights, this.#sizes(folder, saved, options), draft);
    } catch (error) {
      for (const set of weights.sets) set.release();
      throw error;
    }
  }

  async trainDraft(options: TrainDraftOptions): Promise<Model & Pick<LocalModel, 'gauges'>> {
    const target = parseAs(z.object({ base, checkpoint: checkpoint.optional() }), options, 'trainDraft');
    const folder = await this.#folder(target.base);
    const origin = {
      base: folder,
      checkpoint: target.checkpoint && new Checkpoint(target.checkpoint.location, folder),
    };
    const { ops } = await this.device();
    const model = await this.open({
      base: options.base,
      checkpoint: options.checkpoint,
      qat: options.qat,
      quantize: options.quantize,
      machineMemory: options.machineMemory,
      draft: false,
    });
    try {
      const frozen = targetOf(ops, folder, model.weights);
      const sizes = this.#sizes(folder, origin.checkpoint, options);
      return withDraftLearner(model, new DraftTrainer(frozen, origin, options, sizes));
    } catch (error) {
      await model.close();
      throw error;
    }
  }

  async verify(options: { base: string; checkpoint: CheckpointRef }): Promise<void> {
    parseAs(z.object({ base, checkpoint }), options, 'verify');
    new Checkpoint(options.checkpoint.location, await this.#folder(options.base)).verify();
  }

  async export(options: ExportOptions): Promise<void> {
    const folder = await this.#folder(parseAs(exportSchema, options, 'export').base);
    const saved = options.checkpoint && new Checkpoint(options.checkpoint.location, folder);
    if (options.format === 'peft') return writeAdapter(folder, saved, options);
    const draft = options.draft && readDraft(options.draft, folder.architecture, identityOf(folder, saved));
    exportModel(folder, saved, options, (staging) => {
      if (draft) copyDraft(draft, staging, { ...identityOf(new ModelFolder(staging)), name: draft.config.target.name });
    });
  }

  async addTokens(options: AddTokensOptions): Promise<void> {
    const { base, directory, tokens } = parseAs(addTokensSchema, options, 'addTokens');
    writeWithTokens(directory, await this.#folder(base), tokens);
  }

  async merge(options: MergeOptions): Promise<void> {
    const { base, directory, models } = parseAs(mergeSchema, options, 'merge');
    const start = await this.#folder(base);
    const tuned = await Promise.all(
      models.map(async ({ model, weight, sequences = [] }) => ({
        folder: await this.#folder(model),
        weight,
        sequences,
      })),
    );
    for (const { folder, sequences } of tuned) {
      requireTunedFrom(start, folder);
      for (const tokens of sequences) checkTokens('merge: a sequence', tokens, start.architecture);
    }
    if (models[0]?.sequences) writeFitted(await this.device(), directory, start, tuned);
    else writeMerged(directory, start, tuned);
  }

  async estimate(options: EstimateOptions): Promise<CostEstimate> {
    const layout = layoutOf(await this.#folder(options.base), options);
    const speed = estimateSpeed((await this.device()).ops, layout, options.train);
    return { ...estimateMemory(layout, options, this.#settings), ...speed };
  }

  async estimateMemory(options: EstimateOptions): Promise<MemoryEstimate> {
    const { base: name } = options;
    const known = this.#folders.get(name)?.folder;
    const configOf = async () => {
      const own = await resolveModel(name, { weights: false });
      const directory = isAdapter(own) ? (await resolveBase(own, { weights: false })).directory : own;
      return readConfig(join(directory, CONFIG_FILE), `${name}: ${CONFIG_FILE}`);
    };
    const layout = known ? layoutOf(known, options) : likelyLayoutOf(await configOf(), options);
    checkRunsOnGpu(this.#settings, layout.architecture);
    return estimateMemory(layout, options, this.#settings);
  }

  /** Close the models first. */
  async close(): Promise<void> {
    const [device] = await Promise.allSettled([this.#device]);
    if (device.status === 'fulfilled') device.value?.ops.close();
  }

  /** Started on first use, so that describing and exporting need no backend. */
  device(): Promise<{ ops: Ops; loader: Loader; towers: Towers }> {
    const { backend, device, threads, matmul, optimizerBits, imageCacheBytes, memory } = this.#settings;
    this.#device ??= openOps(backend, { device, threads, matmul, optimizerBits, memory }).then((ops) => ({
      ops,
      loader: new Loader(ops),
      towers: new Towers(ops, imageCacheBytes ?? (memory ?? machineMemory()) / 16),
    }));
    return this.#device;
  }

  #sizes(folder: ModelFolder, saved: Checkpoint | undefined, options: OpenOptions): Sizes {
    const weightBytes = weightBytesOf(layoutOf(folder, options, saved), options.train, this.#settings);
    return sizesOf(this.#settings, weightBytes, options.machineMemory);
  }

  /** A name is resolved once, so that a run never changes its base when the hub's branch moves. */
  async #folder(name: string, signal?: AbortSignal): Promise<ModelFolder> {
    const checkConfig = (file: string): void => void readConfig(file, `${name}: config.json`);
    const options = { signal, checkConfig, onDownload: this.#onDownload };
    const directory = this.#folders.get(name)?.directory ?? (await resolveModel(name, options));
    const known = this.#folders.get(name);
    if (known && known.stamp === stampOf(known.folder)) return known.folder;
    const folder = await openFolder(directory, options);
    // Calls that came together must share one folder, and so one copy of its weights.
    const other = this.#folders.get(name);
    if (other?.stamp === stampOf(folder)) return other.folder;
    this.#folders.set(name, { directory, folder, stamp: stampOf(folder) });
    return folder;
  }
}
