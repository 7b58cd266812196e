import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Effort, InputError, type Json } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { z } from 'zod';
import { type ChatFormatOptions, loadChatFormat, loadTemplate, xtmlModeOf } from './load.ts';
import { readJson, readModelFiles, replaceJson } from './model-files.ts';
import { selfContained } from './portable/preamble.ts';
import { xtmlTemplate } from './xtml/jinja.ts';
import { addXtmlMarkers } from './xtml-vocabulary.ts';

export interface SaveOptions extends ChatFormatOptions {
  /** The efforts that the model was trained to follow. Default: those that `base` was. */
  efforts?: readonly Effort[];
}

/** transformers objects to the other keys once `do_sample` is false. */
const NO_SAMPLING = { do_sample: false, temperature: undefined, top_p: undefined, top_k: undefined, min_p: undefined };

function jinjaLiteral(value: Json): string {
  if (value === null) return 'none';
  if (typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jinjaLiteral).join(', ')}]`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}: ${jinjaLiteral(item)}`)
    .join(', ')}}`;
}

async function templateToSave(
  base: string,
  options: ChatFormatOptions,
): Promise<{ source: string; isXtml: boolean; split: boolean | undefined }> {
  const files = await readModelFiles(base, options);
  const split = files.images?.split;
  const xtml = xtmlModeOf(files, options);
  if (xtml) return { source: xtmlTemplate(xtml.thinking), isXtml: true, split };
  // Chat templates drop the newline after a block, so these lines write nothing.
  const lines = Object.entries(options.variables ?? {}).map(
    ([name, value]) => `{% set ${name} = ${jinjaLiteral(value)} %}\n`,
  );
  const loaded = loadTemplate(base, files, options.variables);
  return { source: selfContained(loaded, lines.join('') + files.template.source), isXtml: false, split };
}

/** transformers splits by default, and a model that was trained on one tile would be shown seventeen. */
async function saveSplitting(target: string, do_image_splitting: boolean): Promise<void> {
  const [own, whole] = [join(target, 'preprocessor_config.json'), join(target, 'processor_config.json')];
  const settings = await readJson(own, z.looseObject({}));
  if (settings) await replaceJson(own, { ...settings, do_image_splitting });
  const processor = await readJson(whole, z.looseObject({ image_processor: z.looseObject({}).optional() }));
  if (!processor?.image_processor) return;
  await replaceJson(whole, { ...processor, image_processor: { ...processor.image_processor, do_image_splitting } });
}

/**
 * Makes `target`, a model with the tokenizer of `base`, chat with no options as `base` does with these, here and in other
 * programs. Under XTML the tokenizer gets the markers that it lacks. With no options, a base that cannot chat is left so.
 */
export async function saveChatFormat(base: string, target: string, settings: SaveOptions): Promise<void> {
  const { efforts, decodeGreedily, splitImages, ...options } = settings;
  const hasOptions = Object.values({
    ...options,
    toolDeclaration: undefined,
    toolCalls: undefined,
    date: undefined,
  }).some((value) => value !== undefined);
  const template = await templateToSave(base, { ...options, splitImages }).catch((error) => {
    if (hasOptions || !InputError.is(error)) throw error;
  });
  if (!template) return;
  const stopTokens = hasOptions && (await loadChatFormat(base, { ...options, addMarkers: true })).stopTokens;
  await writeAtomic(join(target, 'chat_template.jinja'), template.source);
  if (template.isXtml && hasOptions) await addXtmlMarkers(base, target);

  // Programs disagree on which of a folder's templates wins, so it keeps only one.
  await rm(join(target, 'chat_template.json'), { force: true });
  const configFile = join(target, 'tokenizer_config.json');
  const { chat_template: replaced, ...config } = (await readJson(configFile, z.looseObject({}))) ?? {};
  const { split } = template;
  if (split !== undefined) await saveSplitting(target, split);
  const trained = {
    ...(split !== undefined && { split_images: split }),
    ...(efforts?.length && { reasoning_efforts: efforts }),
    ...(decodeGreedily !== undefined && { greedy_decoding: decodeGreedily }),
  };
  if (replaced !== undefined || Object.keys(trained).length > 0)
    await replaceJson(configFile, { ...config, ...trained });

  if (!stopTokens && !decodeGreedily) return;
  const generation = await readJson(join(base, 'generation_config.json'), z.looseObject({}));
  await replaceJson(join(target, 'generation_config.json'), {
    ...generation,
    ...(decodeGreedily && NO_SAMPLING),
    ...(stopTokens && { eos_token_id: stopTokens }),
  });
}
