/** What a model will cost here, without loading it. Rates come from timing a matrix product of the model's own size. */
import type { CostEstimate, OpenOptions } from '@temperkit/core';
import { tapeBytesPerToken, USUAL_BATCH_TOKENS } from './learning/passes.ts';
import { loraOf } from './load.ts';
import type { MemoryLimits } from './local-model.ts';
import { activeSizeOf, type ParameterSpec, rowsOf, sizeOf } from './models/architecture.ts';
import type { Ops, Precision } from './ops/ops.ts';
import type { ModelFolder } from './storage/model-folder.ts';
import { adaptedBy, quantizationOf } from './storage/quantization.ts';
import { Tape } from './tape.ts';
import { adapterSpecs } from './weights/lora.ts';
import { fill, shapeOf } from './weights/transfer.ts';

const PROBE_TOKENS = 256;
/** The shares of a bare product's speed that whole passes reach, attention and all. */
const EFFICIENCY = { train: 0.9, score: 0.9, sample: 0.75 };
/** Node, tfjs and the chunks of logits. */
const FIXED_BYTES = 400 * 2 ** 20;

const BITS: Record<Precision, number> = { f32: 32, bf16: 16, mxfp4: 4.25 };

const totalSize = (specs: readonly ParameterSpec[]): number => specs.reduce((sum, spec) => sum + sizeOf(spec), 0);

/** Of routed experts, the first alone. */
const oneMatrixOf = ({ experts = 1, ...spec }: ParameterSpec): ParameterSpec => ({
  ...spec,
  parts: spec.parts.slice(0, spec.parts.length / experts),
});

/** Multiply-adds a second. */
function productRate(ops: Ops, spec: ParameterSpec, precision: Precision): number {
  const weight = ops.createWeight(shapeOf(spec, precision, false));
  try {
    fill(weight, 'master', (_, count) => new Float32Array(count * spec.columns).fill(1));
    return Tape.with(ops, 'keep', (tape) => {
      const x = tape.constant(
        ops.upload(new Float32Array(PROBE_TOKENS * spec.columns).fill(1), PROBE_TOKENS, spec.columns),
      );
      const times = Array.from({ length: 8 }, () => {
        const start = performance.now();
        const y = tape.record(ops.linear(x, weight), x);
        // Reading waits for the device. All the rows would take longer to copy than to compute.
        tape.record(ops.gatherRows(y, Int32Array.of(0)), y).dataSync();
        return performance.now() - start;
      });
      return (1000 * PROBE_TOKENS * rowsOf(spec) * spec.columns) / Math.min(...times);
    });
  } finally {
    weight.dispose();
  }
}

export function estimateCost(
  ops: Ops,
  base: ModelFolder,
  { train, qat }: Pick<OpenOptions, 'train' | 'qat'>,
  limits: MemoryLimits,
): CostEstimate {
  const { parameters, cacheFloats } = base.architecture;
  const lora = loraOf(train);
  const size = totalSize(parameters);
  const quantization = quantizationOf(base, undefined, qat);
  const precisionOf = (spec: ParameterSpec): Precision =>
    quantization?.names.has(spec.name) ? 'mxfp4' : base.tensors.precisionOf(spec);
  const adapters =
    lora &&
    adaptedBy(base, quantization)
      .map((spec) => adapterSpecs(spec, lora.rank))
      .flatMap(({ down, up }) => [down, up]);
  const trained = adapters ? totalSize(adapters) : train ? size : 0;
  const servedBytes = parameters.reduce((sum, spec) => sum + (sizeOf(spec) * BITS[precisionOf(spec)]) / 8, 0);
  const weightBytes = servedBytes + 16 * trained;
  // A small model never reaches the limits: batches and idle caches are bounded in tokens too.
  const perToken = tapeBytesPerToken(base.architecture, lora)[train ? 'kept' : 'oneBlock'];
  const tapeBytes = Math.min(limits.activationBytes, USUAL_BATCH_TOKENS * perToken);
  const cacheBytes = Math.min(limits.cacheBytes + limits.hostCacheBytes, 2 ** 16 * 4 * cacheFloats);

  const widest = parameters
    .filter(({ role }) => role === 'projection')
    .reduce((a, b) => (activeSizeOf(b) > activeSizeOf(a) ? b : a));
  const active = parameters.reduce((sum, spec) => sum + activeSizeOf(spec), 0);
  const forwardRate = productRate(ops, oneMatrixOf(widest), precisionOf(widest)) / active;
  return {
    memoryBytes: FIXED_BYTES + weightBytes + Math.max(tapeBytes, cacheBytes),
    weightBytes,
    checkpointBytes: 12 * trained,
    trainRate: (EFFICIENCY.train * forwardRate) / (lora ? 2 : 3),
    scoreRate: EFFICIENCY.score * forwardRate,
    sampleRate: EFFICIENCY.sample * forwardRate,
  };
}
