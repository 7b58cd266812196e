/** Finds the weights that a name stands for, and loads each model once. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type ChatFormatOptions, loadChatFormat } from '@temperkit/chat';
import {
  InputError,
  type OpenOptions,
  parseInput,
  QUANTIZE_FORMATS,
  type Runtime,
  sortedJson,
  untilAborted,
} from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { createRuntime, type RuntimeOptions } from '@temperkit/engine';
import type { ServedModel } from '@temperkit/gateway/internal';
import { z } from 'zod';

export interface TemperkitModelSettings {
  /** Quantises the model as it loads, for speed and memory. */
  quantize?: OpenOptions['quantize'];
  /** A Jinja file, `chatml` or `xtml`, in place of the model's own chat template. */
  template?: string;
}

type WantedModel = TemperkitModelSettings & { model: string };

const wantedSchema = z.strictObject({
  model: z.string().min(1),
  quantize: z.enum(QUANTIZE_FORMATS).optional(),
  template: z.string().min(1).optional(),
});

/** A folder gets its absolute path, so that two spellings of it share one model. */
export function parseModel(model: string, settings: TemperkitModelSettings): WantedModel {
  const wanted = parseInput(wantedSchema, { ...settings, model }, 'temperkit(model, settings)');
  return existsSync(model) ? { ...wanted, model: resolve(model) } : wanted;
}

const EXPORT_FOLDER = 'model';
const isRunFolder = (folder: string): boolean =>
  ['state.json', 'recipe.json'].every((name) => existsSync(join(folder, name)));

/** A run stands for its export, which needs neither the base model nor the pipeline. */
function baseOf(model: string): string {
  if (!isRunFolder(model)) return model;
  const exported = join(model, EXPORT_FOLDER);
  if (existsSync(exported)) return exported;
  throw new InputError(
    `The run ${model} has no ${EXPORT_FOLDER} folder. Finish the run, or write a model with "temperkit export RUN --out DIR" and name DIR.`,
  );
}

const recipeSchema = z.object({
  model: z.object({ toolCalls: z.enum(['native', 'hermes']).optional() }),
  /** Absent in a run of `runStages`. */
  rollouts: z.unknown().optional(),
});

/** An export with no preamble does not say how it was taught to call tools, but its run does. */
async function toolCallsOf(base: string): Promise<ChatFormatOptions['toolCalls']> {
  const run = dirname(base);
  if (basename(base) !== EXPORT_FOLDER || !isRunFolder(run)) return undefined;
  const recipe = await readJson(join(run, 'recipe.json'), recipeSchema);
  // A stored recipe that names no way was trained on `<tool_call>` blocks.
  return recipe?.model.toolCalls ?? (recipe?.rollouts ? 'hermes' : undefined);
}

export class Models {
  readonly #runtime: Runtime;
  readonly #loaded = new Map<string, Promise<ServedModel>>();

  constructor(options: RuntimeOptions) {
    this.#runtime = createRuntime(options);
  }

  async load(wanted: WantedModel, signal: AbortSignal): Promise<ServedModel> {
    const key = sortedJson(wanted);
    // A download is the caller's own, so that an abort ends it. The loading that follows is shared.
    if (!this.#loaded.has(key)) await this.#runtime.describe(baseOf(wanted.model), { signal });
    const loading = this.#loaded.get(key) ?? this.#open(wanted);
    this.#loaded.set(key, loading);
    loading.catch(() => this.#loaded.delete(key));
    return untilAborted(loading, signal);
  }

  async #open({ model, quantize, template }: WantedModel): Promise<ServedModel> {
    const base = baseOf(model);
    const { directory, contextLength } = await this.#runtime.describe(base);
    const choice = template === 'chatml' || template === 'xtml' ? { template } : { templateFile: template };
    const format = await loadChatFormat(directory, { ...choice, toolCalls: await toolCallsOf(base) });
    return { sampler: await this.#runtime.open({ base, quantize }), format, contextLength };
  }

  close(): Promise<void> {
    return this.#runtime.close();
  }
}
