import { z } from 'zod';
import { count, file, optimizerFields, trustRegionFields } from '../../settings/fields.ts';

const effortSchema = z.strictObject({
  multiplier: z
    .number()
    .positive()
    .nullable()
    .describe("The target: an attempt may use this many times its task's budget. null sets no limit."),
  startMultiplier: z
    .number()
    .positive()
    .optional()
    .describe(
      "Where annealing starts. By default the previous effort's target, at least 3 after no limit, or else this one's.",
    ),
  from: z
    .enum(['previous', 'cold-start'])
    .optional()
    .describe(
      'What it starts from. Use cold-start if the previous expert has unlearned a short way to answer. Default previous.',
    ),
  steps: count.optional().describe('Replaces rl.steps for this effort.'),
  learningRate: z.number().positive().max(1).optional().describe('Replaces rl.learningRate for this effort.'),
});

export const rlSchema = z.strictObject({
  steps: count.default(40).describe('Steps for each expert.'),
  efforts: z
    .strictObject({
      max: effortSchema.optional().describe('Trained first, from the cold start.'),
      high: effortSchema.optional().describe('Trained next, from the previous expert.'),
      low: effortSchema.optional().describe('Trained last, from the previous expert.'),
    })
    .optional()
    .describe('The experts of each domain. Without it a domain has one expert and no budgets.'),
  budgetSamples: z
    .int()
    .min(0)
    .default(4)
    .describe(
      "Cold-start samples from which a task's budget is measured. With 0 it is the length of the greedy attempt.",
    ),
  annealSteps: z.int().min(0).default(10).describe('The fewest steps in which the multiplier falls to its target.'),
  maxOverBudgetShare: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe('The multiplier waits while more than this share of groups is wholly over budget.'),
  advantage: file
    .optional()
    .describe("How a group's rewards become advantages: mean, grpo, rloo, or a file of your own. By default mean."),
  dropFlatGroups: z
    .boolean()
    .default(true)
    .describe('Zero-advantage groups, whose attempts all scored alike, are neither trained nor counted in the step.'),
  revisitShare: z
    .number()
    .min(0)
    .max(0.9)
    .default(0.5)
    .describe(
      'The largest share of groups that return to tasks whose last attempts differed in reward, in place of new tasks.',
    ),
  validateEvery: count.default(10).describe('Steps between validations. The start and the end are validated too.'),
  validationSamples: z.int().min(0).default(2).describe('Samples for each validation task, beside its greedy attempt.'),
  validationTasks: count.optional().describe('Validate on a seeded draw of this many tasks. By default all.'),
  maxScoreDrop: z
    .number()
    .min(0)
    .max(1)
    .default(0.2)
    .describe(
      'A checkpoint that has lost more than this share of its starting validation score is never kept. With no budget, its greedy score may not fall at all.',
    ),
  ...trustRegionFields,
  ...optimizerFields({ learningRate: 1e-5, schedule: 'constant' }),
});

export type RlSettings = z.output<typeof rlSchema>;
