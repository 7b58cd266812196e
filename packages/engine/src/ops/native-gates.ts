import { at } from '@temperkit/core';
import type { BufferHandle, MixArguments } from '@temperkit/native';
import type { DeviceMemory } from './device-memory.ts';
import type { GateOps, ResidualMix, SituBounds } from './gate-ops.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';

export class NativeGates implements GateOps {
  readonly #memory: DeviceMemory;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  situ(gateUp: Activation, { gate, up }: SituBounds): Traced {
    const memory = this.#memory;
    const [rows, width] = [gateUp.shape[0], gateUp.shape[1] / 2];
    return {
      output: memory.compute([rows, width], (y) => memory.device.situ(rows, width, gate, up, y, this.#of(gateUp))),
      backward: (dy) => [
        memory.compute(gateUp.shape, (dx) =>
          memory.device.situGrad(rows, width, gate, up, dx, this.#of(dy), this.#of(gateUp)),
        ),
      ],
    };
  }

  geglu(gateUp: Activation): Traced {
    const memory = this.#memory;
    const [rows, width] = [gateUp.shape[0], gateUp.shape[1] / 2];
    return {
      output: memory.compute([rows, width], (y) => memory.device.geglu(rows, width, y, this.#of(gateUp))),
      backward: (dy) => [
        memory.compute(gateUp.shape, (dx) => memory.device.gegluGrad(rows, width, dx, this.#of(dy), this.#of(gateUp))),
      ],
    };
  }

  multiply(a: Activation, b: Activation): Traced {
    const memory = this.#memory;
    const product = (x: Activation, y: Activation): Activation =>
      memory.compute(a.shape, (out) => memory.device.multiply(a.size, out, this.#of(x), this.#of(y)));
    return { output: product(a, b), backward: (dy) => [product(dy, b), product(dy, a)] };
  }

  sigmoid(x: Activation, gate: Activation): Traced {
    const memory = this.#memory;
    const inputs = [this.#of(x), this.#of(gate)] as const;
    return {
      output: memory.compute(x.shape, (y) => memory.device.sigmoidGate(x.size, y, ...inputs)),
      backward: (dy) => {
        const dGate: Activation = memory.empty(x.shape);
        const dx = memory.compute(x.shape, (out) =>
          memory.device.sigmoidGateGrad(x.size, out, this.#of(dGate), this.#of(dy), ...inputs),
        );
        return [dx, dGate];
      },
    };
  }

  mixResiduals(values: readonly Activation[], { query, keyGain, gain, epsilon }: ResidualMix<NativeWeight>): Traced {
    const memory = this.#memory;
    const { shape } = at(values, 0);
    const all = (tensors: readonly Activation[]): Float64Array => new Float64Array(tensors.map((x) => this.#of(x)));
    const mix: MixArguments = [
      ...shape,
      epsilon,
      query.inference,
      keyGain.inference,
      gain?.inference ?? 0,
      all(values),
    ];
    return {
      output: memory.compute(shape, (y) => memory.device.mixResiduals(...mix, y)),
      backward: (dy) => {
        const gradients = values.map((): Activation => memory.empty(shape));
        const sums = [query.gradient, keyGain.gradient, gain?.gradient ?? 0] as const;
        memory.device.mixResidualsGrad(...mix, all(gradients), ...sums, this.#of(dy));
        return gradients;
      },
    };
  }

  #of(x: Activation): BufferHandle {
    return this.#memory.bufferOf(x);
  }
}
