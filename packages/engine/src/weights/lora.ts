/**
 * LoRA: a projection's output gains (alpha / rank) × up(down(x)).
 *
 * An adapter belongs to one of the engine's weights, so stacked projections (query, key and value; gate and up) share
 * their `down`. Each routed expert has an adapter of its own, stacked as the experts are. Adapters stay unmerged in the
 * engine, so that sampler and trainer do the same arithmetic.
 */
import { createRandom, deriveSeed } from '@temperkit/core';
import { type ParameterSpec, rowsOf, sizeOf } from '../models/architecture.ts';
import type { RowSource } from './transfer.ts';

export interface Lora {
  rank: number;
  alpha: number;
}

export interface AdapterSpecs {
  down: ParameterSpec;
  up: ParameterSpec;
}

export function adapterSpecs(projection: ParameterSpec, rank: number): AdapterSpecs {
  const { experts, chosen } = projection;
  const matrix = (suffix: string, rows: number, columns: number): ParameterSpec => {
    const name = `${projection.name}.${suffix}`;
    return { name, role: 'projection', experts, chosen, columns, parts: [{ tensor: `${name}.weight`, rows }] };
  };
  return {
    down: matrix('lora_A', rank * (experts ?? 1), projection.columns),
    up: matrix('lora_B', rowsOf(projection), rank),
  };
}

/** Uniform within ±1/√inputs. `up` starts at zero, so a new adapter changes nothing. */
export function initialDown(down: ParameterSpec, seed: number): RowSource {
  const random = createRandom(deriveSeed(seed, down.name));
  const values = Float32Array.from({ length: sizeOf(down) }, () => (2 * random() - 1) / Math.sqrt(down.columns));
  return (first, count) => values.subarray(first * down.columns, (first + count) * down.columns);
}

/** The base's rows with the adapter added in. */
export function merged(
  spec: ParameterSpec,
  base: RowSource,
  down: Float32Array,
  up: Float32Array,
  { rank, alpha }: Lora,
): RowSource {
  const { columns, experts = 1 } = spec;
  const expertRows = rowsOf(spec) / experts;
  return (first, count) => {
    const values = base(first, count);
    const sums = new Float64Array(columns);
    for (let row = 0; row < count; row++) {
      sums.set(values.subarray(row * columns, (row + 1) * columns));
      const expert = Math.floor((first + row) / expertRows);
      for (let inner = 0; inner < rank; inner++) {
        const factor = ((up[(first + row) * rank + inner] ?? 0) * alpha) / rank;
        const start = (expert * rank + inner) * columns;
        for (let i = 0; i < columns; i++) sums[i] = (sums[i] ?? 0) + factor * (down[start + i] ?? 0);
      }
      values.set(sums, row * columns);
    }
    return values;
  };
}
