import { z } from 'zod';
import { columnMap, count, encoding, file, files, optimizerFields, trustRegionFields } from './fields.ts';

export const sftSchema = z.strictObject({
  data: files.optional().describe('Conversations to imitate: one file or a list. It is optional after synthesize.'),
  map: columnMap,
  encoding,
  epochs: count.default(1).describe('Passes over the data.'),
  maxSteps: count.optional().describe('Stop after this many steps, even within an epoch.'),
  batchSize: count.default(16).describe('Rows a step.'),
  maxTokens: count.default(2048).describe('Longer rows are dropped and counted.'),
  keepPromptsTogether: z
    .boolean()
    .default(false)
    .describe(
      'Put rows with the same prompt in the same batch, where the prompt is computed once. Batches then vary a little in size.',
    ),
  ...optimizerFields({ learningRate: 5e-5, schedule: 'cosine' }),
});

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
  budgetSamples: count.default(4).describe("Cold-start samples from which a task's budget is measured."),
  annealSteps: z.int().min(0).default(10).describe('The fewest steps in which the multiplier falls to its target.'),
  maxOverBudgetShare: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe('The multiplier waits while more than this share of groups is wholly over budget.'),
  dropFlatGroups: z
    .boolean()
    .default(true)
    .describe('Groups whose advantages are all 0 are neither trained nor counted in the step.'),
  validateEvery: count.default(10).describe('Steps between validations. The start and the end are validated too.'),
  validationSamples: count.default(2).describe('Samples for each validation task.'),
  validationTasks: count.optional().describe('Validate on a seeded draw of this many tasks. By default all.'),
  maxScoreDrop: z
    .number()
    .min(0)
    .max(1)
    .default(0.2)
    .describe('A checkpoint that has lost more than this share of its starting validation score is never kept.'),
  ...trustRegionFields,
  ...optimizerFields({ learningRate: 1e-5, schedule: 'constant' }),
});

const primingSchema = z.strictObject({
  steps: z.int().min(0).default(30).describe('Steps of priming. 0 leaves it out.'),
  batchSize: count.default(16).describe('Rows a step.'),
  trajectories: count.default(256).describe('The most trajectories taken from each expert.'),
  ...optimizerFields({ learningRate: 5e-5, schedule: 'constant' }),
});

export const mopdSchema = z.strictObject({
  steps: count.default(40).describe('Steps of on-policy distillation.'),
  teacher: file
    .optional()
    .describe(
      'Distil from this model (a folder or hub name) in a recipe without rl. There are then no efforts and no priming.',
    ),
  sft: primingSchema
    .prefault({})
    .describe("Priming: a short SFT on the experts' correct trajectories, each tagged with its effort."),
  groups: count.optional().describe('Replaces rollouts.groups while distilling.'),
  groupSize: count.optional().describe('Replaces rollouts.groupSize while distilling. 1 is enough.'),
  maxReward: z.number().positive().default(5).describe("A token's reward is clipped to plus or minus this."),
  loadTeachers: z
    .enum(['together', 'in-turn'])
    .default('together')
    .describe('in-turn keeps one teacher in memory at a time, and loads each again at every step.'),
  ...trustRegionFields,
  ...optimizerFields({ learningRate: 1e-5, schedule: 'constant' }),
});
