import { join } from 'node:path';
import { readJson, readLines } from '@temperkit/core/node';
import { z } from 'zod';
import type { Summary } from '../summary.ts';
import { METRICS } from './logs.ts';

export const SUMMARY_FILE = 'summary.json';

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

const summarySchema = z.looseObject({
  formatVersion: z.literal(1),
  seconds: z.number(),
  evals: z.array(z.looseObject({})),
  model: z.looseObject({}),
});

/** A run has a summary only once it has finished. */
export const readSummary = (directory: string): Promise<Summary | undefined> =>
  // The run wrote it from that type, so its outline is enough to tell it from another file.
  readJson(join(directory, SUMMARY_FILE), summarySchema) as Promise<Summary | undefined>;
