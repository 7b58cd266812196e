import { InputError } from './errors.ts';
import type { Model } from './model.ts';
import type { OpenOptions, Runtime } from './runtime.ts';

/** A frozen model that takes memory only from its first use until `close`. It can be used again after that. */
export type ModelOnDemand = Required<Pick<Model, 'sample' | 'score' | 'likeliest' | 'close'>>;

export function onDemand(
  runtime: Runtime,
  weights: Pick<OpenOptions, 'base' | 'checkpoint' | 'qat' | 'quantize' | 'draft'>,
): ModelOnDemand {
  let opening: Promise<Model> | undefined;
  const open = (): Promise<Model> => {
    opening ??= runtime.open(weights);
    return opening;
  };
  return {
    sample: async (request) => (await open()).sample(request),
    score: async (request) => (await open()).score(request),
    async likeliest(request) {
      const model = await open();
      if (!model.likeliest) throw new InputError(`The ${runtime.name} runtime cannot name a model's likeliest tokens.`);
      return model.likeliest(request);
    },
    async close() {
      // A failure to open has already reached whoever asked for the model.
      const model = await opening?.catch(() => undefined);
      opening = undefined;
      await model?.close();
    },
  };
}
