import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { writeDirectory } from '../storage/atomic-directory.ts';
import { copyLicense } from '../storage/license-files.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { FAMILIES } from './families.ts';
import { writeGgufFile } from './file.ts';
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
  /** `false` turns off the space that a SentencePiece tokenizer may put before each text. */
  spacePrefix?: boolean;
  /** Makes 0 llama.cpp's default temperature. */
  greedy?: boolean;
  /** More files for the folder, by name. */
  beside?: Record<string, string>;
}

/** Converts a model for llama.cpp. It streams from file to file, with no device. */
export function writeGguf(options: GgufOptions): void {
  const {
    model,
    directory,
    dtype = 'f16',
    chatTemplate,
    stopTokens,
    startToken,
    spacePrefix = true,
    beside = {},
  } = options;
  const folder = new ModelFolder(model);
  const { name, vocabularySize } = folder.architecture;
  const family = FAMILIES[name];
  if (!family) {
    throw new InputError(`GGUF export takes ${Object.keys(FAMILIES).join(', ')}, and this model is a ${name}.`);
  }
  const { architecture, settings, ...layout } = family(folder.config, 'config.json', (what) => {
    throw new InputError(`config.json: GGUF export does not take ${what}.`);
  });
  const [end = 0, otherEnd = end] = stopTokens;
  const metadata = {
    'general.architecture': architecture,
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${architecture}.${key}`, value])),
    'general.file_type': FILE_TYPES[dtype],
    'general.quantization_version': 2,
    ...(options.greedy && { 'general.sampling.temp': { float32: 0 } }),
    ...vocabularyOf(model, vocabularySize),
    ...(!spacePrefix && { 'tokenizer.ggml.add_space_prefix': false }),
    'tokenizer.ggml.bos_token_id': startToken ?? end,
    'tokenizer.ggml.eos_token_id': end,
    'tokenizer.ggml.eot_token_id': otherEnd,
    // Ollama's own engine reads this in place of the two above.
    'tokenizer.ggml.eos_token_ids': Int32Array.from(stopTokens),
    'tokenizer.chat_template': chatTemplate,
  };
  writeDirectory(directory, (staging) => {
    writeGgufFile(join(staging, GGUF_FILE), metadata, ggufTensorsOf(folder, layout, dtype));
    copyLicense(model, staging);
    for (const [name, text] of Object.entries(beside)) writeFileSync(join(staging, name), text);
  });
}
