import type { CheckpointRef, Model, OpenOptions, Row, Runtime, StepOptions } from '@temperkit/core';
import type { Assumptions } from '../estimate/attempts.ts';
import type { Workload } from '../estimate/workload.ts';
import type { StepMetrics } from '../events.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import type { Outcomes } from '../folder/state.ts';
import type { MeasureContext } from '../rollouts/measure.ts';
import type { Spread } from '../spread/jobs.ts';
import type { Validation } from '../summary.ts';
import type { Schedule } from './schedule.ts';

export interface RunContext extends MeasureContext {
  runtime: Runtime;
  folder: RunFolder;
  /** Present where rollouts are done by workers. */
  spread?: Spread;
}

export interface BatchRow {
  row: Row;
  /** For a sampled row, the version of the weights that sampled each of its trained tokens. */
  versions?: readonly number[];
  /** Under `cache: keep`, the oldest version whose cache they may have been sampled over. */
  keptCacheSince?: number;
}

/** What one step trains on. */
export interface Batch {
  rows: BatchRow[];
  metrics?: StepMetrics;
  /** Lines for the stage's file under `trajectories/`. */
  groups?: object[];
}

/** Where rows come from: all that tells SFT, RL and distillation apart. */
export interface RowSource {
  /** `step` counts the steps before this one. */
  next(step: number): Promise<Batch>;
  /** JSON from which the same batches follow. */
  snapshot?(): unknown;
  /** Waits for work that outlasted the last batch, so that a snapshot holds it. */
  settle?(): Promise<void>;
  /** Ends that work. */
  close?(): Promise<void>;
}

export interface Validator {
  every: number;
  maxScoreDrop: number;
  /** Of the weights that the stage starts from. */
  baseline: Outcomes[];
  sample(model: Model, step: number): Promise<Outcomes[]>;
  judge(outcomes: readonly Outcomes[], step: number): Validation;
}

export interface PreparedStage {
  rows(model: Model, snapshot: unknown): RowSource;
  /** For a stage that trains something other than the model. `resume` is what it has saved, if anything. */
  open?(resume: CheckpointRef | undefined): Promise<Model>;
  validator?: Validator;
  close?(): Promise<void>;
}

/** By recipe key, all that decides what a stage trains. A file or a model is given as `{ content: digest }`. */
export type Settings = Record<string, unknown>;

export interface Stage {
  id: string;
  /** The name of the checkpoint that it ends in. */
  name: string;
  /** The stage whose result it starts from, or `null` for the base model. */
  from: string | null;
  steps: number;
  /** The recipe key that sets `steps`. */
  stepsKey: string;
  optimizer: Schedule & StepOptions & Pick<OpenOptions, 'balanceExperts'>;
  settings: Settings;
  /** Keys of `settings` that matter only at the start and were left to a default. Once saved, the stage keeps its own. */
  keptOnceSaved?: readonly string[];
  /** Apart from opening its own model and saving the result. */
  workload(assumed: Assumptions): Partial<Workload>;
  /** Runs before the model is opened for training, so what it measures needs no memory beside that model. */
  prepare(run: RunContext): Promise<PreparedStage>;
}
