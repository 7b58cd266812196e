import { type LanguageModelV4, NoSuchModelError, type ProviderV4 } from '@ai-sdk/provider';
import type { RuntimeOptions } from '@temperkit/engine';
import { createLanguageModel } from './language-model.ts';
import { Models, parseModel, type TemperkitModelSettings } from './models.ts';

export interface TemperkitProvider extends ProviderV4 {
  /** `model` is a run folder, a Hugging Face folder or a name on the hub. It is loaded at the first call, and once. */
  (model: string, settings?: TemperkitModelSettings): LanguageModelV4;
  languageModel(model: string, settings?: TemperkitModelSettings): LanguageModelV4;
  /** Frees every model, and fails the calls under way. A later call loads its model again. A script exits without this. */
  close(): Promise<void>;
}

const noSuch =
  (modelType: NoSuchModelError['modelType']) =>
  (modelId: string): never => {
    throw new NoSuchModelError({
      modelId,
      modelType,
      message: `temperkit has language models only, and no ${modelType}.`,
    });
  };

/** A provider with an engine of its own, which starts at the first call. */
export function createTemperkit(options: RuntimeOptions = {}): TemperkitProvider {
  let models: Models | undefined;
  const languageModel = (name: string, settings: TemperkitModelSettings = {}): LanguageModelV4 => {
    const wanted = parseModel(name, settings);
    return createLanguageModel(name, (signal) => {
      models ??= new Models(options);
      return models.load(wanted, signal);
    });
  };
  return Object.assign(languageModel, {
    specificationVersion: 'v4' as const,
    languageModel,
    embeddingModel: noSuch('embeddingModel'),
    imageModel: noSuch('imageModel'),
    async close() {
      const closing = models;
      models = undefined;
      await closing?.close();
    },
  });
}

export const temperkit: TemperkitProvider = createTemperkit();
