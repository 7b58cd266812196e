import { at } from '@temperkit/core';
import type { DeltaArguments, DeltaRows } from '@temperkit/native';
import { DeltaCache, type DeltaCall, release } from './delta-cache.ts';
import { checkpointInterval, type DeltaInputs, type DeltaLayer, type DeltaOps, type DeltaShape } from './delta-ops.ts';
import type { DeviceMemory } from './device-memory.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';

type Layer = DeltaLayer<NativeWeight>;

function layerArguments({ heads, size, taps, floor = 0, epsilon, convolution, logRates, gain }: Layer): DeltaArguments {
  return [heads, size, taps, floor, epsilon, convolution.inference, logRates.inference, gain.inference];
}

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
    const settings = [...layerArguments(layer), parents] as const;
    const saved: Activation = memory.empty([tokens, 2 * width]);
    const read = [memory.bufferOf(saved), ...this.#rowsOf(inputs)] as const;
    return {
      output: memory.compute([tokens, width], (y) => memory.device.deltaAttention(...settings, y, ...read)),
      saved: [saved],
      backward: (dy) => {
        const like = (x: Activation): Activation => memory.empty(x.shape);
        const gradients = [like(inputs[0]), like(inputs[1]), like(inputs[2])] as const;
        const sums = [layer.convolution.gradient, layer.logRates.gradient, layer.gain.gradient] as const;
        memory.device.deltaAttentionGrad(
          ...settings,
          ...this.#rowsOf(gradients),
          ...sums,
          memory.bufferOf(dy),
          ...read,
        );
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
        device.cachedDeltaAttention(...layerArguments(layer), ...work, y, ...this.#rowsOf(inputs)),
      );
    } finally {
      release(device, call.spent);
    }
  }

  #rowsOf([qkvb, forget, gate]: DeltaInputs): DeltaRows {
    const memory = this.#memory;
    return [memory.bufferOf(qkvb), memory.bufferOf(forget), memory.bufferOf(gate)];
  }
}
