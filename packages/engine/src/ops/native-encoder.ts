import type { DeviceMemory } from './device-memory.ts';
import type { EncoderOps } from './encoder-ops.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Heads } from './ops.ts';

export class NativeEncoder implements EncoderOps {
  readonly #memory: DeviceMemory;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  layerNorm(x: Activation, gain: NativeWeight, bias: NativeWeight, epsilon: number): Activation {
    const memory = this.#memory;
    return memory.compute(x.shape, (y) =>
      memory.device.layerNorm(...x.shape, epsilon, y, memory.bufferOf(x), gain.inference, bias.inference),
    );
  }

  gelu(x: Activation): Activation {
    const memory = this.#memory;
    return memory.compute(x.shape, (y) => memory.device.gelu(x.size, y, memory.bufferOf(x)));
  }

  fullAttention(qkv: Activation, { queries, keys, size }: Heads): Activation {
    const [memory, [rows]] = [this.#memory, qkv.shape];
    return memory.compute([rows, queries * size], (y) =>
      memory.device.fullAttention(queries, keys, size, rows, y, memory.bufferOf(qkv)),
    );
  }
}
