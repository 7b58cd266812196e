import { z } from 'zod';
import { columnMap, count, encoding, files, optimizerFields, validationFields } from '../../settings/fields.ts';

export const sftSchema = z.strictObject({
  data: files.optional().describe('Conversations to imitate: one file or a list. It is optional after synthesize.'),
  map: columnMap,
  encoding,
  epochs: count.default(1).describe('Passes over the data.'),
  maxSteps: count.optional().describe('Stop after this many steps, even within an epoch.'),
  batchSize: count.default(16).describe('Rows per step.'),
  maxTokens: count.default(2048).describe('Longer rows are dropped and counted.'),
  keepPromptsTogether: z
    .boolean()
    .default(false)
    .describe(
      'Put rows with the same prompt in the same batch, where the prompt is computed once. Batches then vary a little in size.',
    ),
  ...validationFields,
  ...optimizerFields({ learningRate: 5e-5, schedule: 'cosine' }),
});

export type SftSettings = z.output<typeof sftSchema>;
