import { messageOf, OPTIMIZERS } from '@temperkit/core';
import { parseColumnMap } from '@temperkit/data';
import { z } from 'zod';

export const count = z.int().min(1);
export const file = z.string().min(1);

/** Tells editors that a section may also be written as one string. */
export const OR_TEXT = { type: ['object', 'string'] };

/** One file or a list of them. */
export const files = z.union([file, z.array(file).min(1)]).transform((value) => [value].flat());

export const columnMap = z
  .union([z.string(), z.record(z.string(), z.string().optional())])
  .transform((map, context) => {
    try {
      return parseColumnMap(map);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  })
  .optional()
  .describe('Which column holds what, such as { prompt: Question, answer: Result }. Common names need no map.');

export const encoding = z
  .string()
  .min(1)
  .optional()
  .describe('The text encoding of the files, such as shift_jis. By default detected.');

export const templateVariables = z
  .record(
    z
      .string()
      .regex(
        /^(?!(messages|add_generation_prompt)$)[A-Za-z_]\w*$/,
        'use a Jinja name, other than messages and add_generation_prompt',
      ),
    z.union([z.string(), z.number(), z.boolean()]),
  )
  .optional()
  .describe('Variables for the chat template, such as { enable_thinking: false }.');

const SIZE = /^(\d+(?:\.\d+)?) *([kmgt])(i?)b?$/i;

/** A number of bytes, or a size such as `8GB` or `512MiB`. */
export const byteSize = z.union([z.number(), z.string()]).transform((value, context) => {
  const [, amount, unit = '', binary] = SIZE.exec(String(value)) ?? [];
  const bytes = amount ? Number(amount) * (binary ? 1024 : 1000) ** ('kmgt'.indexOf(unit.toLowerCase()) + 1) : value;
  if (typeof bytes === 'number' && bytes >= 1e6) return Math.round(bytes);
  context.addIssue({ code: 'custom', message: 'expected a size of at least 1MB with its unit, such as 8GB' });
  return z.NEVER;
});

const SCHEDULES = ['constant', 'linear', 'cosine', 'wsd'] as const;
const beta = z.number().min(0).lt(1);

/** The optimizer and its schedule. Every stage has these keys, with its own defaults. */
export function optimizerFields(defaults: {
  learningRate: number;
  schedule: (typeof SCHEDULES)[number];
  warmupSteps?: number;
}) {
  return {
    optimizer: z
      .enum(OPTIMIZERS)
      .optional()
      .describe("The optimizer. muon applies to the layers' matrices. Default adamw."),
    learningRate: z.number().positive().max(1).default(defaults.learningRate).describe('The peak learning rate.'),
    schedule: z
      .enum(SCHEDULES)
      .default(defaults.schedule)
      .describe('How the rate falls after the warm-up, towards 0. wsd falls only over the last quarter.'),
    warmupSteps: z
      .int()
      .min(0)
      .default(defaults.warmupSteps ?? 0)
      .describe('Steps over which the rate rises to its peak.'),
    betas: z.tuple([beta, beta]).default([0.9, 0.95]).describe("AdamW's decay rates."),
    epsilon: z.number().positive().default(1e-8).describe("AdamW's epsilon."),
    momentum: beta.optional().describe("Muon's momentum. Default 0.95."),
    weightDecay: z.number().min(0).default(0).describe('Decoupled weight decay on matrices.'),
    maxGradNorm: z.number().positive().default(1).describe('The gradient is scaled down to this norm.'),
    balanceExperts: z
      .boolean()
      .optional()
      .describe("In a mixture of experts, whether each step sets the routers' biases to even out the load."),
  };
}

export const trustRegionFields = {
  ratioBounds: z
    .tuple([z.number().min(0).lt(1), z.number().gt(1)])
    .default([0.5, 2])
    .describe('A token whose probability ratio to the sampler is outside these bounds gives no policy gradient.'),
  logRatioPenalty: z.number().min(0).default(0.01).describe('The weight of the squared log-ratio penalty.'),
};

/** Held-out rows, on which a stage keeps its best checkpoint. */
export const validationFields = {
  validation: z
    .union([file, z.number().gt(0).lt(1)], 'expected a file, or a share between 0 and 1')
    .optional()
    .describe('A file, or a share of data such as 0.05. The stage ends in the checkpoint with the lowest loss on it.'),
  validateEvery: count.optional().describe('Steps between validations. By default a tenth of the steps.'),
};
