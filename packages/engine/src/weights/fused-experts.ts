import { InputError } from '@temperkit/core';
import { BYTES_PER_VALUE } from '../dtypes.ts';
import { type ParameterSpec, rowsOf } from '../models/architecture.ts';
import type { StoredTensor } from './safetensors.ts';

/**
 * Published checkpoints have a tensor for each matrix of each expert. transformers 5 holds a layer's experts as one
 * tensor [experts, outputs, inputs], and can save them so. This replaces each of those with views of its parts.
 */
export function splitFusedExperts(
  tensors: readonly StoredTensor[],
  parameters: readonly ParameterSpec[],
): StoredTensor[] {
  const stacks = new Map(parameters.filter(({ experts }) => experts).map((spec) => [spec.name, spec]));
  const names = new Set(tensors.map(({ name }) => name));
  return tensors.flatMap((fused) => {
    const spec = stacks.get(fused.name);
    if (!spec?.experts) return fused;
    const place = `${fused.file}: tensor "${fused.name}"`;
    const expected = [spec.experts, rowsOf(spec) / spec.experts, spec.columns];
    if (String(fused.shape) !== String(expected)) {
      throw new InputError(`${place} has shape [${fused.shape}], but the config asks for [${expected}].`);
    }
    let row = 0;
    return spec.parts.map(({ tensor: name, rows }) => {
      if (names.has(name)) throw new InputError(`${place} holds every expert, but "${name}" is there too.`);
      const offset = fused.offset + row * spec.columns * BYTES_PER_VALUE[fused.dtype];
      row += rows;
      return { ...fused, name, shape: [rows, spec.columns], offset };
    });
  });
}
