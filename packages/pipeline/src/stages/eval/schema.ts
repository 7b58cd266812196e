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
    .union([z.boolean(), z.literal('baseline')], 'expected true, false or baseline')
    .default(true)
    .describe('Also decode greedily: every model, or only the one that the others are compared with.'),
  base: z.boolean().default(true).describe('Also evaluate the base model.'),
  tasks: count.optional().describe('Evaluate on a seeded draw of this many tasks. By default all.'),
  temperature: z.number().positive().optional().describe('By default rollouts.temperature.'),
  topP: z.number().gt(0).max(1).default(1).describe('Nucleus sampling for the sampled scores.'),
  maxTokens: count.optional().describe('By default rollouts.maxTokens.'),
});

export type EvalSettings = z.output<typeof evalSchema>;
