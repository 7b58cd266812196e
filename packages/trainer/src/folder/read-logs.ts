import { join } from 'node:path';
import { readJson, readLines } from '@temperkit/core/node';
import { z } from 'zod';
import type { Diagnosis } from '../events.ts';
import { METRICS } from './logs.ts';
import type { Selection } from './state.ts';

export const SUMMARY_FILE = 'summary.json';
export const STAGES_FILE = 'stages.json';

/** A line of `metrics.jsonl`. */
export interface MetricsLine {
  type: 'step' | 'validation';
  stage: string;
  step: number;
  /** Every finite number in it but the step. */
  values: Partial<Record<string, number>>;
  skipped?: string;
  best?: boolean;
}

const lineSchema = z.looseObject({
  type: z.enum(['step', 'validation']),
  stage: z.string().regex(/^[\w-]+$/),
  step: z.int().min(0),
  skipped: z.string().optional(),
  best: z.boolean().optional(),
});

export function metricsLineOf(record: unknown): MetricsLine | undefined {
  const { data } = lineSchema.safeParse(record);
  if (!data) return undefined;
  const { type, stage, step, skipped, best, formatVersion: _, ...rest } = data;
  const numbers = Object.entries(rest).filter((entry): entry is [string, number] => Number.isFinite(entry[1]));
  return { type, stage, step, skipped, best, values: Object.fromEntries(numbers) };
}

/** All that a run has logged, in order. It may still be going: a line that is not whole is left out. */
export async function readMetrics(directory: string): Promise<MetricsLine[]> {
  const lines: MetricsLine[] = [];
  for await (const record of readLines(join(directory, METRICS))) {
    const line = metricsLineOf(record);
    if (line) lines.push(line);
  }
  return lines;
}

const describedSchema = z.object({
  id: z.string(),
  kind: z.string(),
  labels: z.record(z.string(), z.string()).optional(),
});
export type StageDescription = z.output<typeof describedSchema>;

/** The stages that the run was last started with, whether or not they have begun. Format 1 listed none. */
export const readStages = async (directory: string): Promise<StageDescription[] | undefined> =>
  (await readJson(join(directory, STAGES_FILE), z.object({ stages: z.array(describedSchema) })))?.stages;

/** What every run's `summary.json` has. A stage may add to it. */
export interface RunSummary {
  formatVersion: 1;
  /** Wall time, summed over resumes, as are the next two. */
  seconds: number;
  /** In the stages, with their budgets, validation and checkpoints. */
  trainSeconds: number;
  /** In the final evaluation. */
  evalSeconds: number;
  /** Sampler against trainer, over the tokens sampled by the very weights that trained on them. */
  maxLogprobGap: number;
  /** How many tokens that covers. At 0 the gap says nothing. */
  comparedTokens: number;
  /** Every warning of the run, over all its resumes. */
  warnings: string[];
  /** Those of them that name a fault. Format 1 has none. */
  diagnoses?: Diagnosis[];
  stages: {
    id: string;
    steps: number;
    trainedTokens: number;
    seconds: number;
    /** Of a stage that validates: how it started, and how the checkpoint that it kept did. */
    validation?: Pick<Selection, 'start' | 'best'>;
  }[];
  /** The checkpoint that the run ends in, and its export, relative to the run folder. */
  model: { name: string; directory: string | null };
  evals: unknown[];
}

const summarySchema = z.looseObject({
  formatVersion: z.literal(1),
  seconds: z.number(),
  evals: z.array(z.looseObject({})),
  model: z.looseObject({}),
});

/** A run has a summary only once it has finished. */
export const readRunSummary = (directory: string): Promise<RunSummary | undefined> =>
  // The run wrote it from that type, so its outline is enough to tell it from another file.
  readJson(join(directory, SUMMARY_FILE), summarySchema) as Promise<RunSummary | undefined>;
