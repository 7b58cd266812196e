import { InputError, type Json } from '@temperkit/core';
import { findNativeTools } from './conventions/find.ts';
import { hermes } from './conventions/hermes.ts';
import { clockAt, FIXED_DATE } from './date.ts';
import type { ChatFormat } from './format.ts';
import { xtmlFormatOf } from './load-xtml.ts';
import { PROBE } from './markup.ts';
import { type ModelFiles, readModelFiles, type TemplateChoice } from './model-files.ts';
import { type ChatTemplate, compileTemplate } from './template.ts';
import { createTemplateFormat, type LoadedTemplate } from './template-format.ts';
import { loadTokenizer, type MarkupTokenizer } from './tokenizer.ts';
import { readXtmlTemplate } from './xtml/jinja.ts';

type Variables = { readonly [name: string]: Json };

export interface ChatFormatOptions extends TemplateChoice {
  /** Further variables for the template, such as Qwen3's `enable_thinking`. XTML has one, `thinking`. */
  variables?: { readonly [name: string]: Json };
  /** Under XTML, adds in memory the markers that the tokenizer lacks, and lists them in the format's `newTokens`. */
  addMarkers?: boolean;
}

/** A model from the hub lies in a folder that is named for its commit. */
const modelNameOf = (directory: string): string =>
  /models--([^/\\]+)[/\\]snapshots/.exec(directory)?.[1]?.replace('--', '/') ?? directory;

function afterReply(template: ChatTemplate): string {
  const rendered = template.renderHistory([
    { role: 'user', content: 'a' },
    { role: 'assistant', content: PROBE },
  ]);
  return rendered.split(PROBE)[1]?.trimStart() ?? '';
}

/** The control token that the template puts after a reply. A base model's configuration does not list it. */
function endOfTurn(template: ChatTemplate, tokenizer: MarkupTokenizer): number | undefined {
  const [token] = tokenizer.encodeMarkup(afterReply(template), { inside: true });
  return token !== undefined && tokenizer.isControl(token) ? token : undefined;
}

/** XTML's mode, if the template stands for XTML. */
export function xtmlModeOf(
  { template }: ModelFiles,
  { variables }: ChatFormatOptions,
): { thinking: boolean } | undefined {
  const saved = readXtmlTemplate(template.source);
  if (!saved) return undefined;
  const { thinking = saved.thinking, ...others } = variables ?? {};
  if (typeof thinking === 'boolean' && Object.keys(others).length === 0) return { thinking };
  throw new InputError(
    `XTML has one template variable, "thinking", true or false. Found ${JSON.stringify(variables)}.`,
  );
}

export function loadTemplate(
  directory: string,
  { template: text, namedTokens, ...files }: ModelFiles,
  variables: Variables = {},
  tokenizer: MarkupTokenizer = loadTokenizer(directory, files.tokenizer, text.source),
): LoadedTemplate {
  const { isGiven, declaration, toolCalls, date } = text;
  const template = compileTemplate({
    ...text,
    model: modelNameOf(directory),
    images: files.images,
    variables: { date_string: FIXED_DATE, ...namedTokens, ...variables },
    escapeText: tokenizer.escape,
    clock: clockAt(date),
  });
  const found = toolCalls === 'hermes' ? undefined : findNativeTools(template, tokenizer);
  // A user's own spelling of `<tool_call>` blocks is followed with the argument text kept as it is.
  const native = isGiven && found?.convention === hermes ? undefined : found;
  return { template, tokenizer, isGiven, declaration, native };
}

/** Loads the tokenizer and the chat template of a Hugging Face model folder. A model that was saved with XTML gets XTML. */
export async function loadChatFormat(directory: string, options: ChatFormatOptions = {}): Promise<ChatFormat> {
  const files = await readModelFiles(directory, options);
  const format = await formatOf(directory, files, options);
  return files.greedy ? { ...format, greedy: true } : format;
}

async function formatOf(directory: string, files: ModelFiles, options: ChatFormatOptions): Promise<ChatFormat> {
  const xtml = xtmlModeOf(files, options);
  if (xtml) return xtmlFormatOf(directory, files, { ...xtml, addMarkers: options.addMarkers });
  const loaded = loadTemplate(directory, files, options.variables);
  const { template, tokenizer } = loaded;
  const isGiven = (options.template ?? options.templateFile) !== undefined;
  const end = endOfTurn(template, tokenizer);
  const [tag] = /^<[^\s<>]+>/.exec(afterReply(template)) ?? [];
  if (isGiven && end === undefined && tag) {
    throw new InputError(
      `${files.template.origin}: the template ends a turn with ${tag}, which is not a token of ${directory}, so the ` +
        'model could never end one. Use a template that ends a turn with {{ eos_token }}.',
    );
  }
  const ownEnds = [tokenizer.idOf(files.namedTokens.eos_token ?? ''), ...files.endIds];
  const stopTokens = [...new Set([end, ...ownEnds].filter((id) => id !== undefined))];
  if (stopTokens.length === 0) {
    throw new InputError(`${directory}: no token ends a turn. Set "eos_token" in tokenizer_config.json.`);
  }
  const escapeStrings = (variables: Variables): Variables =>
    JSON.parse(JSON.stringify(variables), (_, value) => (typeof value === 'string' ? tokenizer.escape(value) : value));
  const formatWith = (
    variables: Variables,
    compiled = loadTemplate(directory, files, variables, tokenizer),
  ): ChatFormat => ({
    ...createTemplateFormat(compiled, stopTokens),
    withVariables: (more) => formatWith({ ...variables, ...escapeStrings(more) }),
  });
  const format = formatWith(options.variables ?? {}, loaded);
  return isGiven && end !== undefined && !ownEnds.includes(end)
    ? { ...format, unfamiliarEnd: tokenizer.decode([end]) }
    : format;
}
