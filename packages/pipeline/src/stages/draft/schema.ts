import { DRAFT_LOSSES, EFFORTS, OPTIMIZERS } from '@temperkit/core';
import { z } from 'zod';
import { columnMap, count, encoding, files, optimizerFields } from '../../settings/fields.ts';

export const draftSchema = z
  .strictObject({
    data: files
      .optional()
      .describe(
        "Files of prompts to sample from. Validation and test tasks are left out. By default the domains' training tasks, or else the prompts of sft.data.",
      ),
    map: columnMap,
    encoding,
    prompts: count.optional().describe('Sample from a seeded draw of this many prompts. By default all.'),
    samples: count.default(2).describe('Samples for each prompt.'),
    efforts: z
      .array(z.enum(EFFORTS))
      .optional()
      .describe('The efforts to ask for, one per prompt in turn. By default those that the student follows.'),
    temperature: z.number().min(0).default(1).describe('The temperature of those samples.'),
    maxTokens: count.optional().describe('The most tokens in a sample. By default rollouts.maxTokens.'),
    vocabulary: count.default(8192).describe("How many of the samples' commonest ids the head can propose."),
    unroll: count.max(16).default(7).describe('The steps that the head is unrolled for.'),
    stepDecay: z.number().gt(0).max(1).default(0.8).describe('Each of those steps weighs this much of the one before.'),
    loss: z
      .enum(DRAFT_LOSSES)
      .default('hybrid')
      .describe('lk is minus the log of the acceptance rate; hybrid moves from kl to total variation.'),
    epochs: count.default(3).describe('Passes over the samples.'),
    batchSize: count.default(12).describe('Samples per step.'),
    ...optimizerFields({ learningRate: 3e-3, schedule: 'linear', warmupSteps: 10 }),
    optimizer: z.enum(OPTIMIZERS).default('muon').describe("muon for the head's matrices, or adamw."),
  })
  .omit({ balanceExperts: true });

export type DraftSettings = z.output<typeof draftSchema>;
