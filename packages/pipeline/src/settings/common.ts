/** The keys of a recipe that belong to no one stage. */

import { EFFORTS, QUANTIZE_FORMATS } from '@temperkit/core';
import { z } from 'zod';
import { agentFields } from './agent.ts';
import { byteSize, columnMap, count, encoding, file, OR_TEXT, templateVariables } from './fields.ts';

export const RUN_DATE = '2026-01-01';

const qatSchema = z.strictObject({
  scaleRule: z
    .enum(['even', 'floor', 'rceil'])
    .optional()
    .describe('How a block of 32 weights chooses its scale. Default even.'),
  weights: z
    .enum(['experts', 'mlp', 'projections'])
    .optional()
    .describe('Which matrices are in MXFP4. projections adds attention to the MLPs. Default experts, or else mlp.'),
  activations: z.boolean().optional().describe("Also round those matrices' inputs to MXFP8. Default false."),
});

export const modelSchema = z.strictObject({
  base: file.describe('A Hugging Face folder, a name on the hub, or the folder of a finished run.'),
  merge: z
    .array(
      z.strictObject({
        model: file.describe('A fine-tuning of model.base: a folder, a name on the hub or a finished run.'),
        weight: z
          .number()
          .default(1)
          .describe(
            'How much of its difference from the base is added. In a fitted merge, how much this model counts.',
          ),
        domain: z
          .string()
          .optional()
          .describe(
            "Fit the merge to act as this model does on that domain's train tasks. Give one to all or to none.",
          ),
        tasks: count
          .default(40)
          .describe(
            'In a fitted merge, how many tasks this model answers, with no effort and at each effort that it follows.',
          ),
      }),
    )
    .min(1)
    .optional()
    .describe('Start from the base plus what each of these changed, such as the teachers of mopd.'),
  template: file.optional().describe("A Jinja file, chatml or xtml, in place of the model's own chat template."),
  templateVariables,
  toolDeclaration: z
    .enum(['short', 'schemas'])
    .optional()
    .describe(
      'How tools are declared if the template does not: as signatures, or as JSON Schemas with instructions. An export of temperkit keeps its own. By default short with sft or mopd.teachers, and otherwise schemas.',
    ),
  toolCalls: z
    .enum(['native', 'hermes'])
    .optional()
    .describe(
      "native calls tools in the template's own way, if it has one. hermes teaches <tool_call> blocks of JSON under any template. An export of temperkit keeps its own. By default native.",
    ),
  date: z.iso
    .date()
    .optional()
    .describe(
      `The day for a template that prints today's date, so that prompts do not change at midnight. By default ${RUN_DATE}.`,
    ),
  decodeGreedily: z
    .boolean()
    .optional()
    .describe(
      'Marks the export to be decoded greedily where a request names no temperature, as suits a classifier. Training and evaluation do not read it. By default as the base is marked.',
    ),
  splitImages: z
    .boolean()
    .optional()
    .describe(
      'Shows the model up to 16 tiles of each image as well as the whole, at up to 17 times the cost. An export of temperkit keeps its own. By default false.',
    ),
  lora: z
    .strictObject({
      rank: count.describe("The adapters' rank."),
      alpha: z.number().positive().optional().describe('Scales them by alpha / rank. By default twice the rank.'),
    })
    .optional()
    .describe('Train LoRA adapters. Without it every weight is trained.'),
  qat: z
    .union([z.boolean(), qatSchema], 'expected true, false or settings')
    .optional()
    .describe(
      "Keep routed experts, or a dense model's MLPs, in MXFP4 from the first step to the export. By default as the base is stored.",
    ),
  quantize: z
    .enum(QUANTIZE_FORMATS)
    .optional()
    .describe(
      'Quantise the frozen base under model.lora, which is faster and smaller. int4 is closer to the base than mxfp4.',
    ),
});

// A key is named and never given, since a run folder holds a copy of its recipe.
const serverFields = {
  url: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/@|\?/.test(url), 'put a key in keyEnv, and not in the url')
    .describe("The server's address."),
  model: z.string().min(1).optional().describe('What the server calls the model. By default as the recipe does.'),
  keyEnv: z.string().min(1).optional().describe('The environment variable that holds its key.'),
};

const runtimeSchema = z.strictObject({
  tinker: z
    .strictObject({
      ...serverFields,
      reduction: z
        .enum(['mean', 'sum'])
        .optional()
        .describe('How it adds up losses, if it reports no gradient norm. By default measured.'),
    })
    .optional()
    .describe('Sample and train on a SkyRL server, over its Tinker API.'),
  vllm: z
    .strictObject({
      base: file.describe('The frozen model that it serves, as mopd.teacher or a judge names it.'),
      ...serverFields,
    })
    .optional()
    .describe('Read one frozen model from a vLLM server.'),
  backend: z.enum(['native', 'wasm', 'tensorflow']).optional().describe('Where the model computes. Default native.'),
  device: z
    .enum(['auto', 'cpu', 'cuda'])
    .optional()
    .describe('The device of the native backend, where auto takes a GPU if there is one. Default cpu.'),
  threads: count
    .optional()
    .describe(
      'Threads to compute on. On the native backend their number never changes a result. By default one for each core.',
    ),
  matmul: z
    .enum(['f32', 'int16'])
    .optional()
    .describe(
      'With int16, an x86 processor multiplies by a frozen model in integers. By default f32, but 16 bits in the backward pass on x86.',
    ),
  optimizerBits: z
    .literal([8, 32])
    .optional()
    .describe("The bits of each of AdamW's moments, in full fine-tuning of a bf16 model. Default 8."),
  memory: byteSize
    .optional()
    .describe(
      'The memory that the run should stay within, such as 8GB. Batches and caches are sized by it, or else by the machine.',
    ),
  hostCache: byteSize
    .optional()
    .describe(
      "The memory for idle caches that the sampler's own has no room for. By default a quarter as much, and none on a GPU.",
    ),
  diskCache: byteSize.optional().describe('The disk space for those that hostCache has no room for. By default none.'),
  cacheDirectory: file.optional().describe("A folder on that disk. By default the system's temporary folder."),
});

const heldShare = z.number().gt(0).lt(1).optional();

const domainSchema = z.strictObject({
  train: file.optional().describe('Tasks for RL and distillation.'),
  validation: file.optional().describe('Tasks on which checkpoints and experts are chosen.'),
  test: file.optional().describe('Tasks for the final evaluation. Nothing is chosen on them.'),
  holdOut: z
    .strictObject({
      validation: heldShare.describe('The share of train that is kept for validation.'),
      test: heldShare.describe('The share of train that is kept for the test.'),
      seed: z
        .int()
        .min(0)
        .default(0)
        .describe("Decides the split. It is apart from the run's seed, so that runs share a test."),
    })
    .optional()
    .describe('Takes validation or test tasks out of the train file, in whole clusters.'),
  map: columnMap,
  encoding,
  verifier: z
    .enum(['number', 'exact', 'choice', 'regex'])
    .optional()
    .describe("How a reply is checked against a task's answer."),
  pattern: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The regular expression of the regex verifier. A capture group is compared with the answer; with none, any match scores 1.',
    ),
  reward: file.optional().describe('In place of a verifier: a file whose default export is your reward function.'),
  ...agentFields,
  timeoutMs: count
    .optional()
    .describe(
      'How long your own code may take to grade a group, or to open, snapshot or close a world. Time in a queue or with the judge does not count. Default 300,000.',
    ),
  passReward: z
    .number()
    .default(0.5)
    .describe('An attempt with at least this reward counts as correct, for budgets and the SFT warm-up.'),
  budgeted: z
    .enum(['thinking', 'output'])
    .default('output')
    .describe(
      'Which tokens count against a budget: all that are sampled, or thinking alone, which a model can move into its answer.',
    ),
  multipliers: z
    .partialRecord(z.enum(EFFORTS), z.number().positive())
    .optional()
    .describe('Replaces the target multipliers of rl.efforts in this domain, such as { low: 0.8 }.'),
  cluster: z
    .string()
    .min(1)
    .optional()
    .describe('A column whose value groups related tasks. Intervals resample groups.'),
});

const rolloutsSchema = z.strictObject({
  groups: count.default(8).describe('Tasks that are sampled at once. At a lambda of 1, each step trains on this many.'),
  groupSize: count.default(8).describe('Attempts (rollouts) at each task. RL needs 2 or more.'),
  lambda: z
    .number()
    .gt(0)
    .max(1)
    .default(1)
    .describe('A round pauses once this share of attempts has finished. At 1 a run is exactly repeatable.'),
  maxRounds: count
    .optional()
    .describe(
      'The most rounds that a group may span. Its last round waits until it is complete, which bounds staleness.',
    ),
  cache: z
    .enum(['recompute', 'keep'])
    .default('keep')
    .describe("What an update does to paused attempts' caches. Recomputing them is slower, and exact to the bit."),
  temperature: z
    .number()
    .positive()
    .default(1)
    .describe('The sampling temperature in training, budgets and validation.'),
  topP: z
    .literal(1, 'training needs 1, since a cut-off sampler is not the policy being trained. See eval.topP')
    .default(1)
    .describe('Always 1: a cut-off sampler is not the policy being trained.'),
  maxTokens: count
    .default(1024)
    .describe(
      "The most tokens in an attempt, or in one of an agent's turns. The default grows to twice the longest SFT reply, or without SFT to 4,096 for a thinking model.",
    ),
  maxPromptTokens: count
    .default(1024)
    .describe('Tasks with longer prompts are dropped and counted. What a harness adds is not part of a prompt.'),
});

const checkpointsSchema = z.strictObject({
  everySteps: count.optional().describe('Save after this many steps.'),
  everyMinutes: z.number().positive().default(10).describe('Save after this many minutes.'),
});

const mlflowSchema = z.strictObject({
  experiment: z
    .string()
    .min(1)
    .optional()
    .describe('The experiment, which is created if need be. By default MLFLOW_EXPERIMENT_NAME, or else temperkit.'),
  name: z.string().min(1).optional().describe("What MLflow calls the run. By default the run folder's name."),
});

// A domain's name goes into file names, on file systems that ignore case too.
const domainName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, 'use lower-case letters, digits, - and _, from a letter');

export const commonFields = {
  formatVersion: z.literal(1, 'this version of temperkit reads format 1').default(1).describe("The recipe's format."),
  seed: z.int().min(0).default(0).describe('Every random choice derives from it.'),
  model: z
    .preprocess(
      (value: string | z.input<typeof modelSchema>) => (typeof value === 'string' ? { base: value } : value),
      modelSchema,
    )
    .meta(OR_TEXT)
    .describe('What to train. A string is short for { base }.'),
  runtime: runtimeSchema.prefault({}).describe('How the command line sets up the engine.'),
  domains: z
    .record(domainName, domainSchema)
    .default({})
    .describe(
      'Kinds of task, by name. Each gets its own experts. A name is lower-case letters, digits, - and _, from a letter.',
    ),
  rollouts: rolloutsSchema.prefault({}).describe('How attempts are sampled in RL and distillation.'),
  checkpoints: checkpointsSchema.prefault({}).describe('How often a stage saves: whichever comes first.'),
  mlflow: mlflowSchema
    .optional()
    .describe('Send the metrics to the MLflow server at MLFLOW_TRACKING_URI. {} is enough.'),
};

export type CommonSettings = z.output<z.ZodObject<typeof commonFields>>;
export type DomainSettings = z.output<typeof domainSchema>;
export type Split = 'train' | 'validation' | 'test';

/** Whether the domain has a file, or a count to generate, for this split. */
export const hasTasks = (
  domain: Pick<DomainSettings, Split> & { generate?: Partial<Record<Split, number>> },
  split: Split,
): boolean => Boolean(domain[split] ?? domain.generate?.[split]);

export const trainedDomains = (domains: CommonSettings['domains']): string[] =>
  Object.entries(domains).flatMap(([name, domain]) => (hasTasks(domain, 'train') ? name : []));
