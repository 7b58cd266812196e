import { z } from 'zod';
import { chatModelSchema } from '../../settings/chat-model.ts';
import { count, file } from '../../settings/fields.ts';

export const synthesizeSchema = z.strictObject({
  model: chatModelSchema
    .optional()
    .describe('The chat model to sample. A string is short for a file, or for a local model.'),
  solver: file
    .optional()
    .describe(
      'In place of a model: a file whose default export is a generator that solves a task. It has one attempt at each.',
    ),
  domains: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Whose train tasks to sample. By default those of every domain that can verify an attempt.'),
  tasks: count.optional().describe("A seeded draw of this many of each domain's train tasks. By default all."),
  samples: count.default(4).describe('Attempts at each task, graded as a group.'),
  keep: count.default(1).describe('The most rows from one task: the best rewarded, and then the shortest.'),
  keepTurns: z
    .string()
    .min(1)
    .optional()
    .describe(
      "A column of the tasks: how many of an attempt's turns SFT reads, or with -1 all but the last. Where it is empty, all.",
    ),
  minReward: z.number().default(1).describe('The least reward that counts as verified.'),
  temperature: z.number().min(0).optional().describe("The sampling temperature. By default the model's own."),
  maxTokens: count.default(2048).describe("The most tokens in a reply, or in one of an agent's turns."),
  review: z.boolean().default(false).describe('Stop before SFT whenever there are new rows, for a person to read.'),
});

export type SynthesizeSettings = z.output<typeof synthesizeSchema>;
