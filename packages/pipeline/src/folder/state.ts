import { isAbsolute, join } from 'node:path';
import type { CheckpointRef } from '@temperkit/core';
import { z } from 'zod';

export const STATE_FILE = 'state.json';
export const CHECKPOINTS = 'checkpoints';
/** The base model with XTML's markers, in a run that added them. */
export const MARKED_BASE = 'base-xtml';
/** The stage whose weights are a draft head's, and not a model's, and the folder of the samples that it learns from. */
export const DRAFT_STAGE = 'draft';
export const DRAFT_SAMPLES = 'samples';

const whole = z.int().min(0);

/** `null` is the base model. A location inside the run folder is relative to it, so the folder can move. */
const weightsSchema = z.object({ location: z.string(), version: z.number() }).nullable();

export const outcomesSchema = z.array(
  z.object({
    reward: z.number().nullable(),
    used: z.number(),
    sampled: z.number().optional(),
    thinking: z.number().optional(),
    stopReason: z.string().optional(),
  }),
);

const validationSchema = z.object({
  step: whole,
  score: z.number(),
  budgetedReward: z.number(),
  overBudgetShare: z.number(),
  tokens: z.number(),
  sampledTokens: z.number().optional(),
  thinkingTokens: z.number().optional(),
  truncatedShare: z.number().optional(),
});

const selectionSchema = z.object({
  /** The last step that was validated. */
  validated: whole,
  startScore: z.number(),
  best: validationSchema,
  bestWeights: weightsSchema,
  /** For each task. The next expert starts from these weights, so it need not sample them again. */
  bestOutcomes: z.array(outcomesSchema),
});

export const stageSchema = z.object({
  /** The name of the checkpoint that the stage ends in. */
  name: z.string(),
  /** By recipe key, all that decided what was trained. */
  settings: z.record(z.string(), z.unknown()),
  steps: whole,
  step: whole,
  done: z.boolean(),
  /** Those to resume from or, once done, the stage's result. */
  weights: weightsSchema,
  /** The snapshot of the stage's row source. */
  source: z.unknown().optional(),
  selection: selectionSchema.optional(),
  nonFiniteStreak: whole,
  trainedTokens: whole,
  maxLogprobGap: z.number(),
  /** Format 1 did not count them. */
  comparedTokens: whole.default(0),
});

/** The one file that says how far a run has come. Replacing it is what makes a checkpoint count. */
export const stateSchema = z.object({
  formatVersion: z.literal(1),
  stages: z.record(z.string(), stageSchema),
  /** The length in bytes that each log had. */
  logs: z.record(z.string(), whole),
  /** The checkpoint that the run last ended in, and a digest of what `model/` holds. */
  final: z.string().optional(),
  exported: z.string().optional(),
});

export type RunState = z.infer<typeof stateSchema>;
export type StageRecord = z.infer<typeof stageSchema>;
export type Selection = z.infer<typeof selectionSchema>;
export type Weights = z.infer<typeof weightsSchema>;
/** One task's attempts: each one's reward, its budgeted tokens, all its sampled tokens, and why it ended. */
export type Outcomes = z.infer<typeof outcomesSchema>;

/** A run folder, which need not exist yet, as the loading of its inputs sees it. */
export interface SavedRun {
  directory: string;
  /** Those that are not to be redone. */
  stages: RunState['stages'];
}

/** Every checkpoint that these stages need. */
export function weightsIn(records: Iterable<StageRecord>): NonNullable<Weights>[] {
  const all = [...records].flatMap(({ weights, selection }) => [weights, selection?.bestWeights ?? null]);
  return [...new Map(all.filter((weights) => weights !== null).map((weights) => [weights.location, weights])).values()];
}

/** Stored weights as a runtime takes them. */
export function locate(directory: string, weights: Weights): CheckpointRef | undefined {
  if (!weights) return undefined;
  const isOutside = isAbsolute(weights.location) || !weights.location.startsWith(`${CHECKPOINTS}/`);
  return isOutside ? weights : { ...weights, location: join(directory, weights.location) };
}
