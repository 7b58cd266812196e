import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, EFFORTS, type Effort, InputError, issuesOf, messageOf } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { readText as readUserText } from '@temperkit/data';
import { readImageProcessor } from '@temperkit/images';
import { z } from 'zod';
import { CHATML } from './chatml.ts';
import type { ToolDeclaration } from './hermes/declaration.ts';
import type { ImageSettings } from './images.ts';
import { type TemplateText, type ToolCalls, withoutPreamble } from './preamble.ts';
import { xtmlTemplate } from './xtml/jinja.ts';

const addedToken = z.looseObject({
  id: z.int().nonnegative(),
  content: z.string().min(1),
  special: z.boolean().default(false),
  lstrip: z.boolean().default(false),
  rstrip: z.boolean().default(false),
});
const tokenizerFile = z.looseObject({ added_tokens: z.array(addedToken).default([]), model: z.looseObject({}) });
const namedTemplates = z.array(z.object({ name: z.string(), template: z.string() }));
const tokenizerConfig = z.looseObject({
  chat_template: z.union([z.string(), namedTemplates]).nullish(),
  reasoning_efforts: z.array(z.enum(EFFORTS)).catch([]),
  greedy_decoding: z.boolean().catch(false),
  split_images: z.boolean().catch(false),
});
const namedToken = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const endIds = z.object({ eos_token_id: z.union([z.int(), z.array(z.int())]).nullish() });

export type TokenizerFile = z.infer<typeof tokenizerFile>;

export interface TemplateChoice {
  /** Jinja source, `chatml` or `xtml`, to use instead of the model's own template. A base model that has none needs it. */
  template?: string;
  /** The same, from a file. */
  templateFile?: string;
  /** Which of the model's named templates to use. Default: `default`. */
  templateName?: string;
  /** For a template that declares no tools. Default `schemas`. A model that `saveChatFormat` wrote keeps its own. */
  toolDeclaration?: ToolDeclaration;
  /** `hermes` teaches `<tool_call>` blocks even where the template has a way of its own. A saved model keeps its own. */
  toolCalls?: ToolCalls;
  /** The day, as 2026-01-31, for a template that prints today's date. Default: today. It is never saved. */
  date?: string;
  /** Decode greedily where a request names no temperature. Default: as the model was saved, or else false. */
  decodeGreedily?: boolean;
  /** Show the model up to 16 tiles of each image as well as the whole. Default: as the model was saved here, or else false. */
  splitImages?: boolean;
}

export interface ModelFiles {
  tokenizer: TokenizerFile;
  template: TemplateText & { origin: string };
  /** `bos_token`, `eos_token` and their like, which templates read as variables. */
  namedTokens: Record<string, string>;
  endIds: number[];
  /** Those that the model was trained to follow, as `saveChatFormat` notes them. */
  efforts: Effort[];
  greedy: boolean;
  /** Of a model that reads images. */
  images?: ImageSettings;
}

async function readText(path: string): Promise<string | undefined> {
  try {
    return (await readFile(path, 'utf8')).replace(/^\uFEFF/, '');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new InputError(`${path}: cannot be read (${messageOf(error)}).`, { cause: error });
  }
}

export async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await readText(path);
  if (text === undefined) return undefined;
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? issuesOf(error) : messageOf(error);
    throw new InputError(`${path}: ${cause}. Correct the file or download it again.`, { cause: error });
  }
}

/** A crash leaves the old file whole, and a link into a shared cache is not written through. */
export const replaceJson = (path: string, value: object, indent = 2): Promise<void> =>
  writeAtomic(path, `${JSON.stringify(value, null, indent)}\n`);

/** As in transformers, a template in a file of its own wins over one in tokenizer_config.json. */
async function chooseTemplate(
  directory: string,
  inConfig: z.infer<typeof tokenizerConfig>['chat_template'],
  { template, templateFile, templateName: name = 'default' }: TemplateChoice,
): Promise<{ source: string; origin: string }> {
  if (template === 'chatml') return { source: CHATML, origin: 'chatml' };
  if (template === 'xtml') return { source: xtmlTemplate(true), origin: 'xtml' };
  if (template !== undefined) return { source: template, origin: 'the "template" option' };
  if (templateFile !== undefined) {
    if (!existsSync(templateFile)) {
      throw new InputError(`${templateFile}: no such template. Name a Jinja file, chatml or xtml.`);
    }
    return { source: await readUserText(templateFile, { keepLineEndings: true }), origin: templateFile };
  }
  const file = join(directory, name === 'default' ? 'chat_template.jinja' : `additional_chat_templates/${name}.jinja`);
  const inFile = await readText(file);
  if (inFile !== undefined) return { source: inFile, origin: file };

  const origin = join(directory, 'tokenizer_config.json');
  const templates = typeof inConfig === 'string' ? [{ name: 'default', template: inConfig }] : (inConfig ?? []);
  const found = templates.find((entry) => entry.name === name);
  if (found) return { source: found.template, origin };
  if (templates.length > 0 || name !== 'default') {
    const names = templates.map((entry) => entry.name).join(', ') || 'none';
    throw new InputError(`${origin}: no chat template named "${name}" (found: ${names}). Set "templateName".`);
  }
  throw new InputError(
    `${directory}: the model has no chat template, as is usual for a base model. ` +
      'Use its instruct variant, or name chatml or a Jinja file: as model.template in a recipe, or with --template.',
  );
}

export async function readTokenizerFile(directory: string): Promise<TokenizerFile> {
  const tokenizer = await readJson(join(directory, 'tokenizer.json'), tokenizerFile);
  if (!tokenizer) {
    throw new InputError(
      `${directory}: no tokenizer.json. Give a Hugging Face model folder that has one; ` +
        "transformers' save_pretrained writes it from a tokenizer.model.",
    );
  }
  return tokenizer;
}

/** The ids at which the model's own configuration stops. */
export async function readEndIds(directory: string): Promise<number[]> {
  const endsIn = async (name: string) => (await readJson(join(directory, name), endIds))?.eos_token_id;
  return [(await endsIn('generation_config.json')) ?? (await endsIn('config.json')) ?? []].flat();
}

/** Reads what a Hugging Face folder says about tokens and chat. */
export async function readModelFiles(directory: string, choice: TemplateChoice): Promise<ModelFiles> {
  const [tokenizer, config, tokenMap, ends] = await Promise.all([
    readTokenizerFile(directory),
    readJson(join(directory, 'tokenizer_config.json'), tokenizerConfig),
    readJson(join(directory, 'special_tokens_map.json'), z.looseObject({})),
    readEndIds(directory),
  ]);
  const namedTokens: Record<string, string> = {};
  for (const [key, value] of [...Object.entries(tokenMap ?? {}), ...Object.entries(config ?? {})]) {
    const token = key.endsWith('_token') ? namedToken.safeParse(value).data : undefined;
    if (token !== undefined) namedTokens[key] = token;
  }
  const { source, origin } = await chooseTemplate(directory, config?.chat_template, choice);
  const isGiven = (choice.template ?? choice.templateFile) !== undefined;
  const { toolDeclaration: declaration, toolCalls, date } = choice;
  const template = { ...withoutPreamble({ source, isGiven, declaration, toolCalls, date }), origin };
  const greedy = choice.decodeGreedily ?? config?.greedy_decoding ?? false;
  const processor = readImageProcessor(directory);
  const images = processor && { processor, split: choice.splitImages ?? config?.split_images ?? false };
  return { tokenizer, template, namedTokens, endIds: ends, efforts: config?.reasoning_efforts ?? [], greedy, images };
}

/** The efforts that a saved model was trained to follow. */
export async function readEfforts(directory: string): Promise<Effort[]> {
  return (await readJson(join(directory, 'tokenizer_config.json'), tokenizerConfig))?.reasoning_efforts ?? [];
}
