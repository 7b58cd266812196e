import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { writeDirectory } from '../storage/atomic-directory.ts';
import { copyLicense } from '../storage/license-files.ts';
import { CONFIG_FILE, ModelFolder, readConfig } from '../storage/model-folder.ts';
import { type OnnxChat, writeConfig, writeGenerationConfig, writeTokenizer } from './companions.ts';
import { writeOnnxFile } from './file.ts';
import { Graph } from './graph.ts';
import { quantizedWeights } from './quantized.ts';
import { trace } from './trace.ts';
import { floatWeights } from './weights.ts';

/** Those that transformers.js knows, and whose operations `trace` has. */
const FAMILIES = [
  'llama',
  'qwen2',
  'qwen3',
  'granite',
  'granitemoehybrid',
  'gemma3_text',
  'mistral',
  'ministral',
  'phi3',
  'smollm3',
];

/** By transformers.js's `dtype`, which it turns into these names. */
const FORMS = {
  fp32: { file: 'model.onnx', weightsOf: floatWeights },
  q8: { file: 'model_quantized.onnx', weightsOf: quantizedWeights },
};

/** A browser reads each file into one buffer, which holds less than 2 GiB. */
const SHARD_BYTES = 2e9;

export interface OnnxOptions extends OnnxChat {
  /** A Hugging Face folder. */
  model: string;
  /** Is written whole or not at all. It must not exist yet, or be empty. */
  directory: string;
  /** Default: both. */
  dtype?: 'fp32' | 'q8';
  /** The size at which another file of weights begins. Default 2 GB. */
  shardBytes?: number;
}

/** Throws unless `writeOnnx` takes the model in that folder. It reads only the config. */
export function checkOnnx(model: string): void {
  const { name, parameters, longAfter, contextLength } = readConfig(join(model, CONFIG_FILE)).architecture;
  if (!FAMILIES.includes(name)) {
    throw new InputError(`ONNX export takes ${FAMILIES.join(', ')}, and this model is a ${name}.`);
  }
  if (parameters.some(({ experts }) => experts)) {
    throw new InputError(`ONNX export takes dense models, and this ${name} has routed experts.`);
  }
  // Past that length every cached key is stale, and transformers.js would go on using them.
  if (longAfter < contextLength) throw new InputError(`ONNX export does not take LongRoPE, which this ${name} has.`);
}

/** Converts a model for transformers.js. It streams from file to file, with no device. */
export function writeOnnx({ model, directory, dtype, shardBytes = SHARD_BYTES, ...chat }: OnnxOptions): void {
  checkOnnx(model);
  const folder = new ModelFolder(model);
  writeDirectory(directory, (staging) => {
    writeTokenizer(model, staging, chat);
    writeGenerationConfig(model, staging, chat);
    copyLicense(model, staging);
    mkdirSync(join(staging, 'onnx'));
    const shards: Record<string, number> = {};
    for (const { file, weightsOf } of dtype ? [FORMS[dtype]] : Object.values(FORMS)) {
      const graph = new Graph();
      trace(folder.architecture, graph, weightsOf(graph, folder.tensors));
      shards[file] = writeOnnxFile(join(staging, 'onnx', file), graph, shardBytes);
    }
    // With both forms it takes q8 in a browser and fp32 in Node.
    writeConfig(folder, staging, { dtype, use_external_data_format: shards });
  });
}
