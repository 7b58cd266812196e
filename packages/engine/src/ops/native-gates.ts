import { at } from '@temperkit/core';
import type { BufferHandle, MixArguments, NativeBackend } from '@temperkit/native';
import type { GateOps, ResidualMix, SituBounds } from './gate-ops.ts';
import type { NativeWeight } from './native-weight.ts';
import type { Activation, Traced } from './ops.ts';

export class NativeGates implements GateOps {
  readonly #backend: NativeBackend;

  constructor(backend: NativeBackend) {
    this.#backend = backend;
  }

  situ(gateUp: Activation, { gate, up }: SituBounds): Traced {
    const backend = this.#backend;
    const [rows, width] = [gateUp.shape[0], gateUp.shape[1] / 2];
    return {
      output: backend.compute([rows, width], (y) => backend.device.situ(rows, width, gate, up, y, this.#of(gateUp))),
      backward: (dy) => [
        backend.compute(gateUp.shape, (dx) =>
          backend.device.situGrad(rows, width, gate, up, dx, this.#of(dy), this.#of(gateUp)),
        ),
      ],
    };
  }

  sigmoid(x: Activation, gate: Activation): Traced {
    const backend = this.#backend;
    const inputs = [this.#of(x), this.#of(gate)] as const;
    return {
      output: backend.compute(x.shape, (y) => backend.device.sigmoidGate(x.size, y, ...inputs)),
      backward: (dy) => {
        const dGate: Activation = backend.empty(x.shape);
        const dx = backend.compute(x.shape, (out) =>
          backend.device.sigmoidGateGrad(x.size, out, this.#of(dGate), this.#of(dy), ...inputs),
        );
        return [dx, dGate];
      },
    };
  }

  mixResiduals(values: readonly Activation[], { query, keyGain, gain, epsilon }: ResidualMix<NativeWeight>): Traced {
    const backend = this.#backend;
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
      output: backend.compute(shape, (y) => backend.device.mixResiduals(...mix, y)),
      backward: (dy) => {
        const gradients = values.map((): Activation => backend.empty(shape));
        const sums = [query.gradient, keyGain.gradient, gain?.gradient ?? 0] as const;
        backend.device.mixResidualsGrad(...mix, all(gradients), ...sums, this.#of(dy));
        return gradients;
      },
    };
  }

  #of(x: Activation): BufferHandle {
    return this.#backend.bufferOf(x);
  }
}
