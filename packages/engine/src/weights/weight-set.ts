import type { ParameterSpec, Parameters, Projection } from '../models/architecture.ts';
import { biasName } from '../models/architecture.ts';
import type { Ops, Precision, Weight } from '../ops/ops.ts';
import { adapterSpecs, type Lora } from './lora.ts';
import { fill, type RowSource, shapeOf } from './transfer.ts';

export interface LoadedParameter {
  spec: ParameterSpec;
  weight: Weight;
}

export interface ParameterSource {
  spec: ParameterSpec;
  precision: Precision;
  rows: RowSource;
}

/** Weights on a device, freed when the last model that holds them lets go. */
export class WeightSet {
  readonly parameters: LoadedParameter[] = [];
  #holders = 1;

  constructor(ops: Ops, sources: readonly ParameterSource[], trainable: boolean) {
    try {
      for (const { spec, precision, rows } of sources) {
        const weight = ops.createWeight(shapeOf(spec, precision, trainable));
        this.parameters.push({ spec, weight });
        fill(weight, 'master', rows);
      }
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Adds a holder, unless the weights are already gone. */
  retain(): WeightSet | undefined {
    if (this.#holders === 0) return undefined;
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) for (const { weight } of this.parameters.splice(0)) weight.dispose();
  }
}

/** What an architecture builds its network from. Adapters and biases are applied here, so it need not know of them. */
export function parametersOf(sets: readonly WeightSet[], lora?: Lora): Parameters {
  const byName = new Map(sets.flatMap((set) => set.parameters).map((loaded) => [loaded.spec.name, loaded]));
  const find = (name: string): LoadedParameter => {
    const loaded = byName.get(name);
    if (!loaded) throw new RangeError(`the architecture declares no parameter "${name}"`);
    return loaded;
  };
  const linear = (name: string): Projection => {
    const { weight } = find(name);
    const bias = byName.get(biasName(name))?.weight;
    return (tape, x, addend, assignment) => {
      const traced = assignment
        ? tape.ops.experts.linear(x, weight, assignment, addend)
        : tape.ops.linear(x, weight, bias, addend);
      return addend ? tape.record(traced, x, addend) : tape.record(traced, x);
    };
  };
  return {
    weight: (name) => find(name).weight,
    projection(name) {
      const { spec } = find(name);
      const base = linear(name);
      if (!lora || spec.role !== 'projection') return base;
      const adapter = adapterSpecs(spec, lora.rank);
      const [down, up] = [linear(adapter.down.name), linear(adapter.up.name)];
      return (tape, x, addend, assignment) => {
        const narrow = down(tape, x, undefined, assignment);
        const scaled = tape.record(tape.ops.scale(narrow, lora.alpha / lora.rank), narrow);
        return up(tape, scaled, base(tape, x, addend, assignment), assignment);
      };
    },
  };
}
