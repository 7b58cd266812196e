/** A domain's `judge`. Nothing has a default here, since most depend on which model judges. */
import { rubricSchema } from '@temperkit/reward-judge';
import { z } from 'zod';
import { chatModelFields } from './chat-model.ts';
import { count, file, OR_TEXT } from './fields.ts';

export const PROTOCOLS = ['rubric', 'plain', 'one-prompt', 'choice'] as const;

/** Only those protocols inspect a sandbox, too. */
export const usesRubric = (protocol: (typeof PROTOCOLS)[number] = 'rubric'): boolean =>
  protocol === 'rubric' || protocol === 'plain';

const settingsSchema = z.strictObject({
  ...chatModelFields,
  coldStart: z.literal(true).optional().describe("The judge is the run's own cold start, frozen."),
  grader: file.optional().describe('In place of all other keys: a file that an environment asks for scores itself.'),
  criterion: z.string().min(1).optional().describe("What a good reply does. A task's criterion column replaces it."),
  rubric: rubricSchema
    .optional()
    .describe('Your own criteria, each a text or { text, weight }, in place of those that the judge writes.'),
  calibration: file
    .optional()
    .describe('Labelled pairs. A judge that they cannot tell from chance stops the run before it trains.'),
  share: z.number().gt(0).max(1).optional().describe("The judge's part of a reward that has checks. By default 0.5."),
  inspect: z.boolean().optional().describe("Whether it examines each attempt's sandbox. By default if there is one."),
  sigma: z
    .number()
    .positive()
    .nullable()
    .optional()
    .describe("A reply longer than this times the cold start's loses, and null is no limit. By default 1.5."),
  baselineSamples: count
    .optional()
    .describe("The cold start's attempts at each task, which set the length that sigma multiplies. By default 4."),
  protocol: z
    .enum(PROTOCOLS)
    .optional()
    .describe(
      'How the judge is asked. rubric: criteria and scores, as JSON. plain: Yes or No for each criterion. one-prompt: the winner, with no rubric. choice: the probabilities of A and B. plain and choice suit small models. By default rubric, or plain for a local model.',
    ),
  constrain: z.boolean().optional().describe('Hold each reply to a JSON schema. By default for a local model.'),
  bracket: z
    .enum(['full', 'sparse'])
    .optional()
    .describe('Which pairs of attempts are compared. sparse suits large groups. By default full.'),
  maxCriteria: count.max(20).optional().describe('The most criteria in a rubric. By default 5.'),
  temperature: z
    .number()
    .min(0)
    .optional()
    .describe("The judge's temperature. By default none is sent, or 0 if local."),
  maxTokens: count
    .optional()
    .describe('The most tokens in one of its replies. By default 4,096, or 256 if local or plain.'),
  answerTokens: count.optional().describe('The most tokens in a Yes or No of the plain protocol. By default 4.'),
});

export type JudgeSettings = z.output<typeof settingsSchema>;

export const judgeSchema = z
  .preprocess((value: string | z.input<typeof settingsSchema>) => {
    if (typeof value !== 'string') return value;
    return value === 'cold-start' ? { coldStart: true } : { grader: value };
  }, settingsSchema)
  .meta(OR_TEXT);

/** The settings of a judge that the run sets up and accounts for, which a `grader` file is not. */
export const managedJudge = ({ judge }: { judge?: JudgeSettings }): JudgeSettings | undefined =>
  judge?.grader === undefined ? judge : undefined;
