import { isAbsolute, join } from 'node:path';
import type { CheckpointRef } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { z } from 'zod';
import { withKindsAndNeeds } from './format-1.ts';

export const STATE_FILE = 'state.json';
export const CHECKPOINTS = 'checkpoints';
/** What the run was last started with. */
export const RECIPE_FILE = 'recipe.json';

const whole = z.int().min(0);

/** `null` is the base model. A location inside the run folder is relative to it, so the folder can move. */
const weightsSchema = z.object({ location: z.string(), version: z.number() }).nullable();

const validationSchema = z.object({ step: whole }).catchall(z.number());

const selectionSchema = z.object({
  /** The last step that was validated. */
  validated: whole,
  /** The `score` of the weights that the stage started from, if its validation has one. */
  startScore: z.number().optional(),
  /** Format 1 did not keep the start's. */
  start: validationSchema.optional(),
  best: validationSchema,
  bestWeights: weightsSchema,
  /** Whatever else the validator kept of them, such as for a stage that starts from these weights. */
  bestOutcomes: z.unknown().optional(),
});

export const stageSchema = z.object({
  /** The name of the checkpoint that the stage ends in. */
  name: z.string(),
  kind: z.string(),
  /** The stages whose results it used, and the one of them that it started from. */
  needs: z.array(z.string()),
  from: z.string().nullish(),
  /** By name, all that decided what was trained. */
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
const stateSchema = z.object({
  formatVersion: z.literal(1),
  stages: z.preprocess(withKindsAndNeeds, z.record(z.string(), stageSchema)),
  /** The length in bytes that each log had. */
  logs: z.record(z.string(), whole),
  /** Of the machine that the run began on. Batches are sized by it wherever the run goes on. */
  machineMemory: z.number().positive().optional(),
  /** The checkpoint that the run last ended in, and a digest of what `model/` holds. */
  final: z.string().optional(),
  exported: z.string().optional(),
});

export type RunState = z.infer<typeof stateSchema>;
export type StageRecord = z.infer<typeof stageSchema>;
export type Selection = z.infer<typeof selectionSchema>;
export type Weights = z.infer<typeof weightsSchema>;

/** A run folder, which need not exist yet, as it will be once it has been opened. */
export interface SavedRun {
  directory: string;
  /** Those that are not to be redone. */
  stages: RunState['stages'];
}

export const readState = (directory: string): Promise<RunState | undefined> =>
  readJson(join(directory, STATE_FILE), stateSchema);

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
