import { parseInput } from '@temperkit/core';
import { type SandboxSettings, sandboxSettingsSchema } from '@temperkit/sandbox';
import { z } from 'zod';
import { type AsInNode, createAsInNode } from './as-in-node.ts';
import { DETECTORS, type Detector } from './detectors.ts';
import { createRunner, type Runner } from './run.ts';

export const codingSettingsSchema = z.strictObject({
  /** How often an attempt may call `submit`. With 0 there is no such tool. */
  submissions: z.int().min(0).default(3),
  /** The share of the reward that each failed submission costs. */
  submissionPenalty: z.number().min(0).max(1).default(0),
  /** For one run of the tested code. */
  timeoutMs: z.int().positive().default(10_000),
});

export interface CodingOptions extends z.input<typeof codingSettingsSchema> {
  /** Where the agent works and its code is tested. By default `virtual`. */
  sandbox?: SandboxSettings;
  detectors?: readonly Detector[];
  /** Called with the reason when an attempt could not be graded. */
  onUngraded?(reason: string): void;
}

export interface CodingSettings extends z.output<typeof codingSettingsSchema> {
  sandbox: SandboxSettings;
  detectors: readonly Detector[];
  onUngraded?(reason: string): void;
  runner: Runner;
  asInNode: AsInNode;
}

const isDetector = (value: Partial<Detector> | null) =>
  typeof value?.name === 'string' && typeof value.detect === 'function';
const detectorsSchema = z.array(
  z.custom<Detector>((value) => isDetector(value as Detector), 'needs a name and detect()'),
);

export function settingsOf<Own extends z.output<typeof codingSettingsSchema>>(
  schema: z.ZodType<Own>,
  { sandbox = {}, detectors = DETECTORS, onUngraded, ...rest }: CodingOptions,
): CodingSettings & Own {
  const own = parseInput(schema, rest, 'Coding environment');
  parseInput(sandboxSettingsSchema, sandbox, "Coding environment's sandbox");
  parseInput(detectorsSchema, detectors, "Coding environment's detectors");
  const [runner, asInNode] = [createRunner(sandbox, own.timeoutMs), createAsInNode(sandbox, own.timeoutMs)];
  return { ...own, sandbox, detectors, onUngraded, runner, asInNode };
}
