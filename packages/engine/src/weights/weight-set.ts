import { at } from '@temperkit/core';
import type { Quantized, ScaleRule } from '@temperkit/qat-mxfp4';
import type { ParameterSpec, Parameters, Projection } from '../models/architecture.ts';
import { biasName } from '../models/architecture.ts';
import type { Ops, Precision, Weight } from '../ops/ops.ts';
import { adapterSpecs, type Lora } from './lora.ts';
import type { Qat } from './qat.ts';
import { rowPieces } from './tensor-set.ts';
import { fill, type RowSource, shapeOf } from './transfer.ts';

export interface LoadedParameter {
  spec: ParameterSpec;
  weight: Weight;
}

export interface ParameterSource {
  spec: ParameterSpec;
  precision: Precision;
  scaleRule?: ScaleRule;
  roundable?: boolean;
  rows: RowSource;
  /** The same rows in MXFP4, where a file has them so. A frozen weight takes them as they are. */
  codes?: (first: number, count: number) => Quantized;
}

/** Weights on a device, freed when the last model that holds them lets go. */
export class WeightSet {
  readonly ops: Ops;
  readonly parameters: LoadedParameter[] = [];
  #holders = 1;

  constructor(ops: Ops, sources: readonly ParameterSource[], trainable: boolean) {
    this.ops = ops;
    try {
      for (const { spec, precision, scaleRule, roundable, rows, codes } of sources) {
        const weight = ops.createWeight({ ...shapeOf(spec, precision, trainable), scaleRule, roundable });
        this.parameters.push({ spec, weight });
        if (trainable || !codes) fill(weight, 'master', rows);
        else for (const piece of rowPieces(weight.rows, weight.columns)) weight.writeCodes(piece[0], codes(...piece));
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

/** What an architecture builds its network from. Adapters, biases and MXFP8 are applied here, out of its sight. */
export function parametersOf(sets: readonly WeightSet[], lora?: Lora, qat?: Qat): Parameters {
  const { ops } = at(sets, 0);
  const byName = new Map(sets.flatMap((set) => set.parameters).map((loaded) => [loaded.spec.name, loaded]));
  const find = (name: string): LoadedParameter => {
    const loaded = byName.get(name);
    if (!loaded) throw new RangeError(`the architecture declares no parameter "${name}"`);
    return loaded;
  };
  const linear = (name: string): Projection => {
    const { weight } = find(name);
    const bias = byName.get(biasName(name))?.weight;
    const rule = qat?.activations && weight.precision === 'mxfp4' ? qat.scaleRule : undefined;
    return (tape, input, addend, assignment) => {
      const x = rule ? tape.record(tape.ops.roundToMxfp8(input, rule), input) : input;
      const traced = assignment
        ? tape.ops.experts.linear(x, weight, assignment, addend)
        : tape.ops.linear(x, weight, bias, addend);
      return addend ? tape.record(traced, x, addend) : tape.record(traced, x);
    };
  };
  return {
    weight: (name) => find(name).weight,
    projection(name) {
      const { spec, weight } = find(name);
      const base = linear(name);
      const adapter = lora && adapterSpecs(spec, lora.rank);
      if (!adapter || !byName.has(adapter.down.name)) return base;
      const scale = lora.alpha / lora.rank;
      const weights = { down: find(adapter.down.name).weight, up: find(adapter.up.name).weight, scale };
      const fused = spec.experts ? undefined : ops.adaptedLinear?.(weight, weights, byName.get(biasName(name))?.weight);
      if (fused)
        return (tape, x, addend) => (addend ? tape.record(fused(x, addend), x, addend) : tape.record(fused(x), x));
      const [down, up] = [linear(adapter.down.name), linear(adapter.up.name)];
      const fusedExperts = spec.experts && ops.experts.adapted?.(weight, weights);
      return (tape, x, addend, assignment) => {
        if (fusedExperts && assignment && !addend) return tape.record(fusedExperts(x, assignment), x);
        const narrow = down(tape, x, undefined, assignment);
        const scaled = tape.record(tape.ops.scale(narrow, scale), narrow);
        return up(tape, scaled, base(tape, x, addend, assignment), assignment);
      };
    },
  };
}
