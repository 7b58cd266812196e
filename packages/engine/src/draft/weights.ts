/** How a draft head's weights are held on the device, and what of them goes into its file. */
import { BLOCK_SIZE, fakeQuantize } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec, rowsOf } from '../models/architecture.ts';
import type { PlainPrecision } from '../ops/ops.ts';
import type { NewTensor } from '../weights/safetensors.ts';
import type { TensorSet } from '../weights/tensor-set.ts';
import { type RowSource, tensorsOf } from '../weights/transfer.ts';
import type { ParameterSource } from '../weights/weight-set.ts';
import type { DraftConfig } from './config.ts';
import { FUSION } from './head.ts';
import type { Target } from './target.ts';

export const rowsIn =
  (tensors: TensorSet, spec: ParameterSpec): RowSource =>
  (first, count) =>
    tensors.read(spec, first, count);

const kindOf = ({ role, experts, mlp }: ParameterSpec): string => (experts ? 'experts' : mlp ? 'mlp' : role);

/** The target's setting, for the kinds of matrix that it has in MXFP4. The fusion matrix is of no such kind. */
export function qatFor({ architecture, parameters, qat }: Target, specs: readonly ParameterSpec[]): DraftConfig['qat'] {
  const packed = architecture.parameters.filter(({ name }) => parameters.weight(name).precision === 'mxfp4');
  const kinds = new Set(packed.map(kindOf));
  const chosen = specs.filter(
    (spec) =>
      spec.role === 'projection' && kinds.has(kindOf(spec)) && spec.name !== FUSION && spec.columns % BLOCK_SIZE === 0,
  );
  if (!qat || chosen.length === 0) return undefined;
  return { scaleRule: qat.scaleRule, activations: qat.activations, parameters: chosen.map(({ name }) => name) };
}

/** Outside MXFP4, a matrix runs in the `plain` precision. */
export function sourceFor(
  { qat }: DraftConfig,
  spec: ParameterSpec,
  plain: PlainPrecision,
  rows: RowSource,
): ParameterSource {
  if (!qat?.parameters.includes(spec.name)) return { spec, precision: plain, rows };
  return { spec, precision: 'mxfp4', scaleRule: qat.scaleRule, rows };
}

/**
 * The inference weights. Those in MXFP4 are written unpacked, so that any reader of the layout takes them, and pack
 * again without loss. The fusion matrix takes in the features' scales, so that it reads them as the target gives them.
 */
export function inferenceTensors(
  { qat, featureScales = [] }: DraftConfig,
  spec: ParameterSpec,
  plain: PlainPrecision,
  masters: RowSource,
): NewTensor[] {
  const scaleAt = (index: number): number => featureScales[Math.floor((index % spec.columns) / rowsOf(spec))] ?? 1;
  const inference: RowSource = (first, count) => {
    const values = masters(first, count);
    if (spec.name === FUSION) return values.map((value, index) => value * scaleAt(index));
    return qat?.parameters.includes(spec.name) ? fakeQuantize(values, { scaleRule: qat.scaleRule }) : values;
  };
  return tensorsOf(spec, isVector(spec) ? 'f32' : plain, inference);
}
