import { join } from 'node:path';
import { QUANTIZATION_REPORT, tryParseJson } from '@temperkit/core';
import { z } from 'zod';
import { ifPresent } from './files.ts';
import type { Quantization } from './report.ts';

const MOST_TENSORS = 12;

const errorSchema = z.object({ relativeError: z.number(), saturatedShare: z.number(), zeroedShare: z.number() });
const quantizationSchema = z.object({
  scaleRule: z.string(),
  tensors: z.array(errorSchema.extend({ name: z.string() })),
  total: errorSchema.extend({ count: z.number(), bytes: z.number() }),
});

export async function readQuantization(model: string): Promise<Quantization | undefined> {
  const text = await ifPresent(join(model, QUANTIZATION_REPORT), (file) => file.readFile('utf8'));
  const errors = tryParseJson(text ?? '', quantizationSchema);
  return errors && { ...errors, tensors: errors.tensors.slice(0, MOST_TENSORS) };
}
