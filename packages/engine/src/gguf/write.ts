import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { LLAMA_FAMILY, parseLlamaConfig } from '../models/llama.ts';
import { parseMixtures } from '../models/qwen3-moe.ts';
import { writeDirectory } from '../storage/atomic-directory.ts';
import { copyLicense } from '../storage/license-files.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { writeGgufFile } from './file.ts';
import { settingsOf } from './settings.ts';
import { ggufTensorsOf } from './tensors.ts';
import { vocabularyOf } from './vocabulary.ts';

const GGUF_FILE = 'model.gguf';
const FILE_TYPES = { f16: 1, q8_0: 7 };

export interface GgufOptions {
  /** A Hugging Face folder. */
  model: string;
  /** Gets `model.gguf`, whole or not at all. It must not exist yet, or be empty. */
  directory: string;
  /** Of the matrices. Default `f16`. Those in MXFP4 keep their bits. */
  dtype?: 'f16' | 'q8_0';
  /** Jinja source. */
  chatTemplate: string;
  /** The first ends a turn, and the second a text. */
  stopTokens: readonly number[];
  /** The id that the template knows as `bos_token`. */
  startToken?: number;
  /** More files for the folder, by name. */
  beside?: Record<string, string>;
}

/** Converts a Llama, Qwen2, Qwen3 or Qwen3-MoE for llama.cpp. It streams from file to file, with no device. */
export function writeGguf(options: GgufOptions): void {
  const { model, directory, dtype = 'f16', chatTemplate, stopTokens, startToken, beside = {} } = options;
  const folder = new ModelFolder(model);
  const family = folder.architecture.name;
  if (!LLAMA_FAMILY.some((name) => name === family)) {
    throw new InputError(`GGUF export takes ${LLAMA_FAMILY.join(', ')}, and this model is a ${family}.`);
  }
  const config = parseLlamaConfig(folder.config, 'config.json');
  const mixtures = family === 'qwen3_moe' ? parseMixtures(folder.config, 'config.json', config) : [];
  const [end = 0, otherEnd = end] = stopTokens;
  const metadata = {
    ...settingsOf(config, mixtures, 'config.json'),
    'general.file_type': FILE_TYPES[dtype],
    'general.quantization_version': 2,
    ...vocabularyOf(model, config.vocabularySize),
    'tokenizer.ggml.bos_token_id': startToken ?? end,
    'tokenizer.ggml.eos_token_id': end,
    'tokenizer.ggml.eot_token_id': otherEnd,
    'tokenizer.chat_template': chatTemplate,
  };
  writeDirectory(directory, (staging) => {
    writeGgufFile(join(staging, GGUF_FILE), metadata, ggufTensorsOf(folder, config, dtype));
    copyLicense(model, staging);
    for (const [name, text] of Object.entries(beside)) writeFileSync(join(staging, name), text);
  });
}
