import { PAGE_TOKENS } from '@temperkit/native';
import type { ConvolutionOps } from './convolution-ops.ts';
import type { DeviceMemory } from './device-memory.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';
import { extendAll, PagedCache } from './paged-cache.ts';

const layoutOf = ({ shape: [, width] }: Activation, taps: NativeWeight) =>
  [width, taps.columns / width, taps.inference] as const;

export class NativeConvolution implements ConvolutionOps {
  readonly #memory: DeviceMemory;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  createCache(width: number, saved?: Float32Array): PagedCache {
    const cache = new PagedCache(this.#memory.device, PAGE_TOKENS * width);
    if (saved) cache.restore(saved);
    return cache;
  }

  convolve(x: Activation, taps: NativeWeight, parents: Int32Array): Traced {
    const memory = this.#memory;
    const [layout, input] = [[...layoutOf(x, taps), parents] as const, memory.bufferOf(x)];
    return {
      output: memory.compute(x.shape, (y) => memory.device.convolve(...layout, y, input)),
      backward: (dy) => [
        memory.compute(x.shape, (dx) =>
          memory.device.convolveGrad(...layout, dx, taps.gradient, memory.bufferOf(dy), input),
        ),
      ],
    };
  }

  cachedConvolve(
    x: Activation,
    taps: NativeWeight,
    caches: readonly PagedCache[],
    counts: readonly number[],
  ): Activation {
    const memory = this.#memory;
    const pages = extendAll(caches, counts);
    return memory.compute(x.shape, (y) =>
      memory.device.cachedConvolve(...layoutOf(x, taps), ...pages, y, memory.bufferOf(x)),
    );
  }
}
