/** Decides what `quantize` makes of a model. Loading, exporting and estimating all ask here. */
import { InputError, QUANTIZE_FORMATS, type QuantizeFormat } from '@temperkit/core';
import { z } from 'zod';
import type { ParameterSpec } from '../models/architecture.ts';
import type { BlockPrecision } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import type { Checkpoint } from './checkpoint.ts';

/** The one that is `asked`, or else the one that the checkpoint's adapters were trained over. */
export function frozenFormatOf(checkpoint: Checkpoint | undefined, asked: unknown): QuantizeFormat | undefined {
  const format = parseAs(z.enum(QUANTIZE_FORMATS).optional(), asked, 'quantize');
  const trained = checkpoint?.manifest.quantize;
  if (!trained || !format || format === trained) return format ?? trained;
  throw new InputError(
    `${checkpoint.directory} was trained over a base in ${trained}, and ${format} would make another model of it. ` +
      'Leave "quantize" out, or export the model and quantise the export.',
  );
}

/** Routers and vectors keep their precision. A head in 4 bits would cost more accuracy than all of the layers do. */
export function frozenPrecisionOf(
  { role }: ParameterSpec,
  format: QuantizeFormat | undefined,
): BlockPrecision | undefined {
  if (!format) return undefined;
  if (role === 'table') return 'int8';
  return role === 'projection' ? (format === 'mxfp4' ? 'fp4' : format) : undefined;
}
