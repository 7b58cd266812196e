import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Json } from '@temperkit/core';
import { z } from 'zod';
import { type ChatFormatOptions, loadChatFormat, xtmlModeOf } from './load.ts';
import { readJson, readModelFiles } from './model-files.ts';
import { xtmlTemplate } from './xtml/jinja.ts';
import { addXtmlMarkers } from './xtml/vocabulary.ts';

function jinjaLiteral(value: Json): string {
  if (value === null) return 'none';
  if (typeof value !== 'object') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jinjaLiteral).join(', ')}]`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}: ${jinjaLiteral(item)}`)
    .join(', ')}}`;
}

/**
 * Makes `target`, a model with the tokenizer of `base`, chat with no options as `base` does with these.
 * With no option set it writes nothing. Under XTML the tokenizer gets the markers that it lacks.
 */
export async function saveChatFormat(base: string, target: string, options: ChatFormatOptions): Promise<void> {
  if (Object.values(options).every((value) => value === undefined)) return;
  const files = await readModelFiles(base, options);
  const xtml = xtmlModeOf(files, options);
  // Chat templates drop the newline after a block, so these lines write nothing.
  const lines = Object.entries(options.variables ?? {}).map(
    ([name, value]) => `{% set ${name} = ${jinjaLiteral(value)} %}\n`,
  );
  const source = xtml ? xtmlTemplate(xtml.thinking) : lines.join('') + files.template.source;
  await writeFile(join(target, 'chat_template.jinja'), source);
  if (xtml) await addXtmlMarkers(base, target);

  const { stopTokens } = await loadChatFormat(base, { ...options, addMarkers: true });
  const generation = await readJson(join(base, 'generation_config.json'), z.looseObject({}));
  const text = JSON.stringify({ ...generation, eos_token_id: stopTokens }, null, 2);
  await writeFile(join(target, 'generation_config.json'), `${text}\n`);
}
