/** The memory that a model will take, from its shapes alone. */
import { type EstimateOptions, type MemoryEstimate, sum } from '@temperkit/core';
import { machineMemory } from '@temperkit/core/node';
import { tapeBytesPerToken } from '../learning/passes.ts';
import { loraOf } from '../load.ts';
import { type Architecture, cacheBytesOf, type ParameterSpec, sizeOf } from '../models/architecture.ts';
import { textConfigOf } from '../models/registry.ts';
import { batchSizesOf } from '../ops/batch-sizes.ts';
import { COMPACT_TRAINING_BYTES, isLargeBf16 } from '../ops/compact-weight.ts';
import { gpuOf } from '../ops/gpu.ts';
import type { Precision } from '../ops/ops.ts';
import type { Settings } from '../options.ts';
import type { Checkpoint } from '../storage/checkpoint.ts';
import { frozenFormatOf, frozenPrecisionOf } from '../storage/frozen-format.ts';
import type { ModelFolder, readConfig } from '../storage/model-folder.ts';
import { quantizationOf } from '../storage/quantization.ts';
import { adapterSpecs } from '../weights/lora.ts';
import { shapeOf } from '../weights/transfer.ts';
import { FIXED_BYTES, runsOnCpu, sizesOf } from './sizes.ts';

/** A master, a gradient and two moments, in f32. */
const TRAINING_BYTES = 16;
/** Those, and the packed copy with its padding. */
const BYTES_PER_ADAPTER_WEIGHT = TRAINING_BYTES + 6;
/** A small model never reaches the limits, since idle caches are bounded in tokens too. */
const MOST_CACHED_TOKENS = 2 ** 16;

const BITS: Record<Precision, number> = { f32: 32, bf16: 16, mxfp4: 4.25, int8: 8.5, int4: 4.5, fp4: 4.5 };

export interface Layout {
  architecture: Architecture;
  precisionOf(spec: ParameterSpec): Precision;
}

type Formats = Pick<EstimateOptions, 'qat' | 'quantize'>;

export function layoutOf(base: ModelFolder, { qat, quantize }: Formats, checkpoint?: Checkpoint): Layout {
  const [quantization, format] = [quantizationOf(base, checkpoint, qat), frozenFormatOf(checkpoint, quantize)];
  return {
    architecture: base.architecture,
    precisionOf: (spec) =>
      quantization?.names.has(spec.name)
        ? 'mxfp4'
        : (frozenPrecisionOf(spec, format) ?? base.tensors.precisionOf(spec)),
  };
}

/** For a model whose weights have yet to download. */
export function likelyLayoutOf(
  { architecture, config, quantizationConfig }: ReturnType<typeof readConfig>,
  { qat, quantize }: Formats,
): Layout {
  const { dtype, torch_dtype: named = dtype } = { ...config, ...textConfigOf(config) };
  const plain = named === 'bfloat16' ? 'bf16' : 'f32';
  const isPacked = (spec: ParameterSpec) => (qat ?? quantizationConfig) && (spec.experts ?? spec.mlp);
  return {
    architecture,
    precisionOf: (spec) => (isPacked(spec) ? 'mxfp4' : (frozenPrecisionOf(spec, quantize) ?? plain)),
  };
}

function trainedSpecs(
  { architecture, precisionOf }: Layout,
  train: EstimateOptions['train'],
): readonly ParameterSpec[] {
  const lora = loraOf(train);
  if (!lora) return train ? architecture.parameters : [];
  const adapted = architecture.parameters.filter((spec) => spec.role === 'projection' && precisionOf(spec) !== 'mxfp4');
  return adapted.flatMap((spec) => Object.values(adapterSpecs(spec, lora.rank)));
}

/** How many weights learn. */
export const trainedSize = (layout: Layout, train: EstimateOptions['train']): number =>
  sum(trainedSpecs(layout, train).map(sizeOf));

/** Of the weights, with what their optimiser keeps. */
export function weightBytesOf(layout: Layout, train: EstimateOptions['train'], settings: Settings): number {
  const { architecture, precisionOf } = layout;
  const compacts = settings.optimizerBits !== 32 && runsOnCpu(settings);
  const trainingBytes = (spec: ParameterSpec): number => {
    if (train !== 'full') return BYTES_PER_ADAPTER_WEIGHT;
    return compacts && isLargeBf16(shapeOf(spec, precisionOf(spec), true)) ? COMPACT_TRAINING_BYTES : TRAINING_BYTES;
  };
  return sum([
    ...architecture.parameters.map((spec) => (sizeOf(spec) * BITS[precisionOf(spec)]) / 8),
    ...(architecture.vision?.parameters ?? []).map((spec) => (sizeOf(spec) * BITS.bf16) / 8),
    ...trainedSpecs(layout, train).map((spec) => sizeOf(spec) * trainingBytes(spec)),
  ]);
}

export function estimateMemory(layout: Layout, options: EstimateOptions, settings: Settings): MemoryEstimate {
  const { architecture } = layout;
  const { trainingTokens } = batchSizesOf(settings);
  const { train, batchTokens = trainingTokens, cachedTokens = MOST_CACHED_TOKENS } = options;
  const weightBytes = weightBytesOf(layout, train, settings);
  const sizes = sizesOf(settings, weightBytes);
  const perToken = tapeBytesPerToken(architecture, loraOf(train), runsOnCpu(settings))[train ? 'kept' : 'oneBlock'];
  const tapeBytes = Math.min(sizes.activationBytes, Math.min(batchTokens, trainingTokens) * perToken);
  const cacheBytes = Math.min(
    sizes.cacheBytes + sizes.hostCacheBytes,
    Math.min(cachedTokens, MOST_CACHED_TOKENS) * cacheBytesOf(architecture, gpuOf(settings) !== undefined),
  );
  const isOnHost = settings.backend !== 'tensorflow' && (settings.device ?? 'cpu') === 'cpu';
  return {
    memoryBytes: FIXED_BYTES + weightBytes + Math.max(tapeBytes, cacheBytes),
    weightBytes,
    ...(isOnHost && { availableBytes: machineMemory() }),
  };
}
