import { z } from 'zod';
import { columnMap, count, encoding, files, optimizerFields, validationFields } from '../../settings/fields.ts';

export const dpoSchema = z.strictObject({
  data: files.describe('Pairs of a chosen and a rejected reply: one file or a list.'),
  map: columnMap,
  encoding,
  beta: z
    .number()
    .positive()
    .default(0.1)
    .describe('The higher, the nearer the model stays to the one that it starts from.'),
  epochs: count.default(1).describe('Passes over the data.'),
  maxSteps: count.optional().describe('Stop after this many steps, even within an epoch.'),
  batchSize: count.default(8).describe('Pairs per step.'),
  maxTokens: count.default(2048).describe('A pair with a longer side is dropped and counted.'),
  ...validationFields,
  ...optimizerFields({ learningRate: 5e-6, schedule: 'cosine' }),
});

export type DpoSettings = z.output<typeof dpoSchema>;
