/** The files beside the graphs, changed where transformers.js reads them otherwise than transformers does. */
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseAs, readJson } from '../parse.ts';
import { writeJson } from '../storage/model-files.ts';
import { CONFIG_FILE, type ModelFolder } from '../storage/model-folder.ts';
import { printingAsPython } from './template.ts';

export interface OnnxChat {
  /** Jinja source. Default: that of tokenizer_config.json, if any. */
  chatTemplate?: string;
  /** The ids that end a reply. Default: those of the model's configuration. */
  stopTokens?: readonly number[];
}

type Json = Record<string, unknown>;

function settingsIn(directory: string, name: string): Json {
  const file = join(directory, name);
  return existsSync(file) ? parseAs(z.record(z.string(), z.unknown()), readJson(file), file) : {};
}

/** `loading` is what transformers.js assumes where `from_pretrained` is told nothing. */
export function writeConfig({ config, architecture }: ModelFolder, directory: string, loading: Json): void {
  // transformers 5 saves "full_attention", and transformers.js would make no cache for such a layer.
  const layers = architecture.name === 'granitemoehybrid' && {
    layer_types: Array(architecture.layers).fill('attention'),
  };
  writeJson(join(directory, CONFIG_FILE), { ...config, ...layers, 'transformers.js_config': loading });
}

export function writeGenerationConfig(model: string, directory: string, { stopTokens }: OnnxChat): void {
  writeJson(join(directory, 'generation_config.json'), {
    ...settingsIn(model, 'generation_config.json'),
    ...(stopTokens && { eos_token_id: stopTokens }),
    // It would change even greedy replies, and the model was trained and evaluated with none.
    repetition_penalty: 1,
  });
}

/** transformers.js reads neither chat_template.jinja nor special_tokens_map.json. */
export function writeTokenizer(model: string, directory: string, { chatTemplate }: OnnxChat): void {
  if (!existsSync(join(model, 'tokenizer.json'))) return;
  copyFileSync(join(model, 'tokenizer.json'), join(directory, 'tokenizer.json'));
  const config = settingsIn(model, 'tokenizer_config.json');
  const named = [settingsIn(model, 'special_tokens_map.json'), config]
    .flatMap((settings) => Object.entries(settings))
    .filter(([key, token]) => key.endsWith('_token') && token !== null)
    .map(([key, token]) => [key, Object(token).content ?? token]);
  writeJson(join(directory, 'tokenizer_config.json'), {
    ...config,
    ...Object.fromEntries(named),
    chat_template: chatTemplate ? printingAsPython(chatTemplate) : config.chat_template,
    // By default it would drop spaces before punctuation, and pad a batch where the next token is read.
    clean_up_tokenization_spaces: false,
    padding_side: 'left',
  });
}
