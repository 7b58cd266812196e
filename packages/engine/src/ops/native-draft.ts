import { at, type DraftLossName } from '@temperkit/core';
import type { BufferHandle } from '@temperkit/native';
import { hybridWeight } from '@temperkit/spec-decode';
import type { DeviceMemory } from './device-memory.ts';
import type { DraftLosses, DraftOps, DraftTargets, Unrolling } from './draft-ops.ts';
import type { Activation, Traced } from './ops.ts';

export class NativeDraftOps implements DraftOps {
  readonly #memory: DeviceMemory;

  constructor(memory: DeviceMemory) {
    this.#memory = memory;
  }

  /**
   * The last step's queries take their anchors' places in a copy of the first, which ordinary attention then serves in
   * whole blocks. As a prefix tree, every row would be a branch that gathers all the keys before it for itself.
   */
  unrolledAttention(steps: readonly Activation[], { heads, parents, anchors }: Unrolling): Traced {
    const memory = this.#memory;
    const { device } = memory;
    const [first, later] = [at(steps, 0), steps.slice(1)];
    const last = at(later, later.length - 1);
    const rows = anchors.subarray(0, last.shape[0]);
    const [tokens, width] = [parents.length, heads.queries * heads.size];
    const prefixTree = [heads.queries, heads.keys, heads.size, parents] as const;
    const layout = [heads.queries, heads.keys, heads.size, tokens, rows] as const;

    const spare = this.#copy(last);
    const mixed = this.#copy(first);
    device.swapQueries(...layout, this.#of(mixed), this.#of(spare));
    spare.dispose();
    const logSums: Activation = memory.empty([tokens, heads.queries]);
    const all = memory.compute([tokens, width], (y) => {
      const state = [y, this.#of(logSums), this.#of(mixed)] as const;
      device.attention(...prefixTree, ...state);
      for (const step of later) device.addKeys(...layout, ...state, this.#of(step));
    });
    return {
      output: memory.compute([rows.length, width], (y) => device.gatherRows(tokens, width, rows, y, this.#of(all))),
      saved: [mixed, logSums, all],
      backward: (dy) => {
        const dAll = this.#zeros(all.shape, (out) => device.addRows(tokens, width, rows, out, this.#of(dy)));
        const state = [this.#of(dAll), this.#of(all), this.#of(logSums), this.#of(mixed)] as const;
        const dFirst = memory.compute(first.shape, (dx) => device.attentionGrad(...prefixTree, dx, ...state));
        const dLater = later.map((step) =>
          this.#zeros(step.shape, (dx) =>
            device.addKeysGrad(...layout, this.#of(dFirst), dx, ...state, this.#of(step)),
          ),
        );
        device.swapQueries(...layout, this.#of(dFirst), this.#of(at(dLater, dLater.length - 1)));
        dAll.dispose();
        return [dFirst, ...dLater];
      },
    };
  }

  loss(name: DraftLossName, logits: Activation, targets: DraftTargets, weights: Float32Array): DraftLosses {
    const [rows, size] = logits.shape;
    const acceptances = new Float32Array(rows);
    const wanted = [size, targets.logits.shape[0], targets.rows, targets.pivots, weights] as const;
    const given = [this.#of(logits), this.#of(targets.logits)] as const;
    const evaluate = (dLogits: BufferHandle, mixture: [likelihood: number, divergence: number, variation: number]) =>
      this.#memory.device.draftLoss(...wanted, Float32Array.from(mixture), acceptances, dLogits, ...given);
    const dLogits = this.#memory.compute(logits.shape, (out) => {
      if (name !== 'hybrid') return evaluate(out, name === 'lk' ? [1, 0, 0] : [0, 1, 0]);
      evaluate(0, [0, 0, 0]);
      const weight = hybridWeight(acceptances.reduce((sum, acceptance) => sum + acceptance, 0) / rows);
      evaluate(out, [0, weight, 1 - weight]);
    });
    return { acceptances, dLogits };
  }

  #of(x: Activation): BufferHandle {
    return this.#memory.bufferOf(x);
  }

  #copy(x: Activation): Activation {
    return this.#memory.compute(x.shape, (out) => this.#memory.device.copy(x.size, out, this.#of(x)));
  }

  #zeros(shape: [number, number], addTo: (out: BufferHandle) => void): Activation {
    return this.#memory.compute(shape, (out) => {
      this.#memory.device.zero(shape[0] * shape[1], out);
      addTo(out);
    });
  }
}
