/** The keys of a domain that make its attempts those of an agent. */

import { ALL_KINDS } from '@temperkit/harness';
import { sandboxSettingsSchema } from '@temperkit/sandbox';
import { z } from 'zod';
import { count, file, OR_TEXT } from './fields.ts';
import { judgeSchema } from './judge.ts';

const name = z.string().min(1);
const choices = z.array(
  z.union([name, z.partialRecord(z.enum(ALL_KINDS), name)], 'expected a preset, or a variant for each kind of module'),
);

const limitsSchema = z.strictObject({
  turns: count.optional().describe('Model turns in an attempt, with those of subagents and summaries. Default 50.'),
  subagentTurns: count.optional().describe('Model turns of one subagent. Default 15.'),
  turnTokens: count.optional().describe('Tokens in one turn. By default rollouts.maxTokens.'),
  callsPerTurn: count.optional().describe('Calls of one turn that run. Default 16.'),
  toolTimeoutMs: count.optional().describe('How long one call may take. Default 120,000.'),
  resultChars: count
    .optional()
    .describe("Characters kept of a tool's result. By default a quarter of historyChars' default."),
  historyChars: count
    .optional()
    .describe('Characters at which history is shortened. Default 1.5 for each token of context, up to 64,000.'),
});

// Variables are named and never given, since a run folder holds a copy of its recipe.
const serverSchema = z.strictObject({
  command: name
    .optional()
    .describe('The program that serves over standard input and output. It runs outside any sandbox.'),
  args: z.array(z.string()).optional().describe('Its arguments.'),
  cwd: file.optional().describe("Where it starts. By default the recipe's folder."),
  env: z
    .array(name, 'expected a list of names, since values would be copied into the run folder')
    .optional()
    .describe('The names of the environment variables to pass on to it.'),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('In place of a command: a Streamable HTTP server.'),
  tokenEnv: name.optional().describe('The environment variable that holds its bearer token.'),
});

const externalSchema = z.strictObject({
  command: name.describe(
    'A shell command. It reads the task on standard input, and finds its model at $TEMPERKIT_URL with $TEMPERKIT_KEY.',
  ),
  mounts: z
    .record(z.string().startsWith('/', 'expected an absolute path in the sandbox'), file)
    .optional()
    .describe('Files and folders that it may read, such as its own installation, by where it sees them.'),
  share: z
    .number()
    .gt(0)
    .max(1)
    .optional()
    .describe('Its share of the groups. By default that of one more combination.'),
  timeoutMs: count.optional().describe('How long a whole attempt may take. Default 600,000.'),
});

const harnessSchema = z.strictObject({
  from: z
    .union(
      [choices.min(1), z.partialRecord(z.enum(ALL_KINDS), z.array(name))],
      `expected a list of presets, or a list of variants for any of ${ALL_KINDS.join(', ')}`,
    )
    .optional()
    .describe(
      'What each group draws from: presets and combinations, or variants by kind. By default everything but names and results.',
    ),
  holdOut: choices.optional().describe('Never trained on, and evaluated in rows of their own.'),
  modules: file.optional().describe('A file whose default export is variants of your own, by kind and name.'),
  skills: file.optional().describe('A folder with a SKILL.md, or of such folders.'),
  external: z
    .record(name, externalSchema)
    .optional()
    .describe('Unmodified agents by name. Each is one more harness in the draw.'),
  limits: limitsSchema.optional().describe('What ends a call, a turn or an attempt.'),
  mcp: z
    .record(z.string().regex(/^[\w-]{1,24}$/, 'use up to 24 letters, digits, - and _'), serverSchema)
    .optional()
    .describe("MCP servers by name. Each tool's name starts with its server's."),
});

export type ServerSettings = z.output<typeof serverSchema>;

export const agentFields = {
  environment: file.optional().describe('In place of a verifier: a built-in name, or a file of your own.'),
  options: z.record(z.string(), z.json()).optional().describe("The environment's own settings."),
  generate: z
    .strictObject({
      train: count.optional().describe('How many tasks to generate for training.'),
      validation: count.optional().describe('How many for validation.'),
      test: count.optional().describe('How many for the test.'),
      seed: z.int().min(0).default(0).describe("Decides the tasks. It is apart from the run's seed."),
    })
    .optional()
    .describe('In place of files: tasks that the environment generates.'),
  judge: judgeSchema
    .optional()
    .describe('A model that compares attempts. A string is cold-start, or short for { grader }.'),
  sandbox: z
    .preprocess(
      (value: string | z.input<typeof sandboxSettingsSchema>) => (typeof value === 'string' ? { kind: value } : value),
      sandboxSettingsSchema,
    )
    .meta(OR_TEXT)
    .optional()
    .describe('Where commands run. A string is short for { kind }.'),
  harness: z
    .preprocess((value: string | string[] | z.input<typeof harnessSchema>) => {
      return typeof value === 'string' || Array.isArray(value) ? { from: [value].flat() } : value;
    }, harnessSchema)
    .meta({ type: ['object', 'string', 'array'] })
    .optional()
    .describe('The harnesses that attempts run in. A preset, or a list of them, is short for { from }.'),
};
