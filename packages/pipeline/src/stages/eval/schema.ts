import { z } from 'zod';
import { count } from '../../settings/fields.ts';

export const evalSchema = z.strictObject({
  split: z
    .enum(['test', 'validation', 'none'])
    .default('test')
    .describe('The files that the final evaluation reads. Tune with validation or none, then resume with test.'),
  samples: count.default(2).describe('Samples for each task.'),
  headlineSamples: count
    .optional()
    .describe('Replaces samples for the cold start and the expert chosen on validation.'),
  greedy: z
    .union([z.boolean(), z.literal(['baseline', 'only'])], 'expected true, false, baseline or only')
    .default(true)
    .describe(
      'Also decode greedily: every model, or the one that the others are compared with. With only, nothing is sampled.',
    ),
  base: z.boolean().default(true).describe('Also evaluate the base model.'),
  experts: z.boolean().default(true).describe('Also evaluate the experts that are not the final model.'),
  by: z.string().min(1).optional().describe('A column of the tasks. Each score is also given for each of its values.'),
  tasks: count.optional().describe('Evaluate on a seeded draw of this many tasks. By default all.'),
  temperature: z
    .number()
    .positive()
    .optional()
    .describe('The temperature of the sampled scores. By default rollouts.temperature.'),
  topP: z.number().gt(0).max(1).default(1).describe('Nucleus sampling for the sampled scores.'),
  maxTokens: count.optional().describe('The most tokens in an attempt. By default rollouts.maxTokens.'),
});

export type EvalSettings = z.output<typeof evalSchema>;
