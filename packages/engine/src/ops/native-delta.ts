import { at } from '@temperkit/core';
import type { BufferHandle, DeltaArguments, DeltaRows } from '@temperkit/native';
import { DeltaCache, type DeltaCall, release } from './delta-cache.ts';
import { checkpointInterval, type DeltaInputs, type DeltaLayer, type DeltaOps, type DeltaShape } from './delta-ops.ts';
import type { DeviceMemory } from './device-memory.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';

type Layer = DeltaLayer<NativeWeight>;

/** Each operation is one call to the addon, from the convolution to the gated norm. */
export class NativeDelta implements DeltaOps {
  readonly #memory: DeviceMemory;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  createCache(shape: DeltaShape, saved?: Float32Array): DeltaCache {
    const { device } = this.#memory;
    const cache = new DeltaCache(device, {
      stateFloats: device.deltaStateFloats(shape.heads, shape.size, shape.taps),
      pageFloats: device.deltaPageFloats(shape.heads, shape.size, shape.taps),
      interval: checkpointInterval(shape),
    });
    if (saved) cache.restore(saved);
    return cache;
  }

  attention(inputs: DeltaInputs, layer: Layer, parents: Int32Array): Traced {
    const memory = this.#memory;
    const [tokens, width] = inputs[1].shape;
    const saved: Activation = memory.empty([tokens, 2 * width]);
    const read = [memory.bufferOf(saved), ...this.#rowsOf(inputs)] as const;
    return {
      output: memory.compute([tokens, width], (y) =>
        this.#withLayer(layer, (settings) => memory.device.deltaAttention(...settings, parents, y, ...read)),
      ),
      saved: [saved],
      backward: (dy) => {
        const like = (x: Activation): Activation => memory.empty(x.shape);
        const gradients = [like(inputs[0]), like(inputs[1]), like(inputs[2])] as const;
        const run = (settings: DeltaArguments, dConvolution: BufferHandle): void => {
          const out = [...this.#rowsOf(gradients), dConvolution, layer.logRates.gradient, layer.gain.gradient] as const;
          memory.device.deltaAttentionGrad(...settings, parents, ...out, memory.bufferOf(dy), ...read);
        };
        this.#withLayer(layer, run, layer.convolution.gradient);
        return [...gradients];
      },
    };
  }

  cachedAttention(
    inputs: DeltaInputs,
    layer: Layer,
    caches: readonly DeltaCache[],
    counts: readonly number[],
  ): Activation {
    const { device } = this.#memory;
    const call: DeltaCall = { lengths: [], buffers: [], spent: [] };
    try {
      for (const [index, cache] of caches.entries()) cache.extend(at(counts, index), call);
      const work = [new Int32Array(call.lengths), new Float64Array(call.buffers)] as const;
      return this.#memory.compute(inputs[1].shape, (y) =>
        this.#withLayer(layer, (settings) =>
          device.cachedDeltaAttention(...settings, ...work, y, ...this.#rowsOf(inputs)),
        ),
      );
    } finally {
      release(device, call.spent);
    }
  }

  /** The kernels take a block of the convolution for every head. Shared ones are copied out, and their gradients summed. */
  #withLayer(layer: Layer, run: (settings: DeltaArguments, dConvolution: BufferHandle) => void, gradient = 0): void {
    const { heads, size, taps, floor = 0, epsilon, convolution, convolutionBlocks: ids, logRates, gain } = layer;
    const settings = (weights: BufferHandle): DeltaArguments => [
      heads,
      size,
      taps,
      floor,
      epsilon,
      weights,
      logRates.inference,
      gain.inference,
    ];
    if (!ids) {
      run(settings(convolution.inference), gradient);
      return;
    }
    const { device } = this.#memory;
    const [blocks, floats] = [
      [convolution.columns / (size * taps), size * taps, ids] as const,
      ids.length * size * taps,
    ];
    const [copies, sums] = [device.allocate(floats), gradient && device.allocate(floats)];
    try {
      device.gatherRows(...blocks, copies, convolution.inference);
      if (sums) device.zero(floats, sums);
      run(settings(copies), sums);
      if (sums) device.addRows(...blocks, gradient, sums);
    } finally {
      for (const buffer of [copies, sums]) if (buffer) device.release(buffer);
    }
  }

  #rowsOf([qkvb, forget, gate]: DeltaInputs): DeltaRows {
    const memory = this.#memory;
    return [memory.bufferOf(qkvb), memory.bufferOf(forget), memory.bufferOf(gate)];
  }
}
