import { QUANTIZE_FORMATS, type QuantizeFormat } from '@temperkit/core';
import { z } from 'zod';
import { count, file, optimizerFields, trustRegionFields } from '../../settings/fields.ts';

const warmUpSchema = z.strictObject({
  steps: z.int().min(0).default(30).describe('Steps of the warm-up. 0 leaves it out.'),
  batchSize: count.default(16).describe('Rows per step.'),
  trajectories: z
    .union([count, z.record(z.string(), count)])
    .default(256)
    .describe(
      'The most trajectories taken from each expert, or from a given teacher at each effort. Or a number for each domain, by its name.',
    ),
  ...optimizerFields({ learningRate: 5e-5, schedule: 'constant' }),
});

export const mopdSchema = z.strictObject({
  steps: count.default(40).describe('Steps of on-policy distillation.'),
  teacher: file
    .optional()
    .describe(
      'Distil from this model (a folder or hub name) in a recipe without rl. There are then no efforts and no warm-up.',
    ),
  teachers: z
    .record(z.string(), file)
    .optional()
    .describe(
      'In place of rl or teacher: a model for each domain, by its name. The student learns any effort dial that they have.',
    ),
  quantize: z.enum(QUANTIZE_FORMATS).optional().describe('Quantise teacher or teachers as they load.'),
  from: z
    .enum(['cold-start', 'expert'])
    .optional()
    .describe(
      'What the student starts from. By default the first expert if one domain is trained, and else the cold start.',
    ),
  sft: warmUpSchema
    .prefault({})
    .describe("The warm-up: a short SFT on the teachers' correct trajectories, each tagged with its effort."),
  groups: count.optional().describe('Replaces rollouts.groups while distilling.'),
  groupSize: count.optional().describe('Replaces rollouts.groupSize while distilling. 1 is enough.'),
  validationTasks: count
    .optional()
    .describe("Compare the student with its start on this many of each domain's tasks. By default as in rl, or all."),
  maxReward: z.number().positive().default(5).describe("A token's reward is clipped to plus or minus this."),
  topK: count
    .optional()
    .describe(
      "In place of that reward: learn up to this many of the teacher's likeliest tokens at each step, by cross-entropy.",
    ),
  loadTeachers: z
    .enum(['together', 'in-turn'])
    .default('together')
    .describe('in-turn keeps one teacher in memory at a time, and loads each again at every step.'),
  ...trustRegionFields,
  ...optimizerFields({ learningRate: 1e-5, schedule: 'constant' }),
});

export type MopdSettings = z.output<typeof mopdSchema>;

export function teachersNamedIn(
  mopd: MopdSettings | undefined,
): { key: string; base: string; quantize?: QuantizeFormat; domain?: string }[] {
  const quantize = mopd?.quantize;
  if (mopd?.teacher) return [{ key: 'mopd.teacher', base: mopd.teacher, quantize }];
  return Object.entries(mopd?.teachers ?? {}).map(([domain, base]) => ({
    key: `mopd.teachers.${domain}`,
    base,
    quantize,
    domain,
  }));
}
