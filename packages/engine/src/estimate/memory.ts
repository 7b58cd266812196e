/** The memory that a model will take, from its shapes alone. */
import { totalmem } from 'node:os';
import type { EstimateOptions, MemoryEstimate } from '@temperkit/core';
import { tapeBytesPerToken, USUAL_BATCH_TOKENS } from '../learning/passes.ts';
import { loraOf } from '../load.ts';
import { type Architecture, type ParameterSpec, sizeOf } from '../models/architecture.ts';
import { textConfigOf } from '../models/registry.ts';
import type { Precision } from '../ops/ops.ts';
import type { Settings } from '../options.ts';
import type { ModelFolder, readConfig } from '../storage/model-folder.ts';
import { quantizationOf } from '../storage/quantization.ts';
import { adapterSpecs } from '../weights/lora.ts';

/** Node, tfjs, the tokenizer and the chunks of logits. */
const FIXED_BYTES = 400 * 2 ** 20;
/** A master, a gradient and two moments, in f32. */
const BYTES_PER_TRAINED_WEIGHT = 16;
/** A small model never reaches the limits, since idle caches are bounded in tokens too. */
const MOST_CACHED_TOKENS = 2 ** 16;

const BITS: Record<Precision, number> = { f32: 32, bf16: 16, mxfp4: 4.25 };

export interface Layout {
  architecture: Architecture;
  precisionOf(spec: ParameterSpec): Precision;
}

export function layoutOf(base: ModelFolder, qat: EstimateOptions['qat']): Layout {
  const quantization = quantizationOf(base, undefined, qat);
  return {
    architecture: base.architecture,
    precisionOf: (spec) => (quantization?.names.has(spec.name) ? 'mxfp4' : base.tensors.precisionOf(spec)),
  };
}

/** For a model whose weights have yet to download. */
export function likelyLayoutOf(
  { architecture, config, quantizationConfig }: ReturnType<typeof readConfig>,
  qat: EstimateOptions['qat'],
): Layout {
  const { dtype, torch_dtype: named = dtype } = { ...config, ...textConfigOf(config) };
  const plain = named === 'bfloat16' ? 'bf16' : 'f32';
  const isPacked = (spec: ParameterSpec) => (qat ?? quantizationConfig) && (spec.experts ?? spec.mlp);
  return { architecture, precisionOf: (spec) => (isPacked(spec) ? 'mxfp4' : plain) };
}

/** How many weights learn. */
export function trainedSize({ architecture, precisionOf }: Layout, train: EstimateOptions['train']): number {
  const lora = loraOf(train);
  const adapted = architecture.parameters.filter((spec) => spec.role === 'projection' && precisionOf(spec) !== 'mxfp4');
  const adapters = lora && adapted.flatMap((spec) => Object.values(adapterSpecs(spec, lora.rank)));
  return (adapters ?? (train ? architecture.parameters : [])).reduce((sum, spec) => sum + sizeOf(spec), 0);
}

const inferenceBytes = ({ architecture, precisionOf }: Layout): number =>
  architecture.parameters.reduce((sum, spec) => sum + (sizeOf(spec) * BITS[precisionOf(spec)]) / 8, 0);

export function estimateMemory(layout: Layout, options: EstimateOptions, settings: Settings): MemoryEstimate {
  const { architecture } = layout;
  const { train, batchTokens = USUAL_BATCH_TOKENS, cachedTokens = MOST_CACHED_TOKENS } = options;
  const weightBytes = inferenceBytes(layout) + BYTES_PER_TRAINED_WEIGHT * trainedSize(layout, train);
  const perToken = tapeBytesPerToken(architecture, loraOf(train))[train ? 'kept' : 'oneBlock'];
  const tapeBytes = Math.min(settings.activationBytes, Math.min(batchTokens, USUAL_BATCH_TOKENS) * perToken);
  const cacheBytes = Math.min(
    settings.cacheBytes + settings.hostCacheBytes,
    Math.min(cachedTokens, MOST_CACHED_TOKENS) * 4 * architecture.cacheFloats,
  );
  const isOnHost = settings.backend !== 'tensorflow' && (settings.device ?? 'cpu') === 'cpu';
  return {
    memoryBytes: FIXED_BYTES + weightBytes + Math.max(tapeBytes, cacheBytes),
    weightBytes,
    ...(isOnHost && { availableBytes: Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) }),
  };
}
