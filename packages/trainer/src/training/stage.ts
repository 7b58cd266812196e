/** The vocabulary of a run. */

import {
  type CheckpointRef,
  InputError,
  type LoraOptions,
  type Model,
  type OpenOptions,
  type Row,
  type Runtime,
  type StepOptions,
} from '@temperkit/core';
import type { StepMetrics, TrainerEvent } from '../events.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import type { RunState, Selection, StageRecord, Weights } from '../folder/state.ts';
import type { Schedule } from './schedule.ts';

/** By name, all that decides what a stage trains. A resume refuses a change. A file or a model is `{ content: digest }`. */
export type StageSettings = Record<string, unknown>;

/** A stage's id, `null` for the base model, or a choice among finished stages. */
export type Origin = string | null | { among: readonly string[]; choose(records: RunState['stages']): string | null };

/** The model that a run trains, and how. */
export interface RunModel extends Pick<OpenOptions, 'base' | 'qat' | 'quantize'> {
  /** Train adapters. Without it every weight is trained. */
  lora?: LoraOptions;
  /** Seeds the adapters. Default 0. */
  seed?: number;
  /** A stage saves after whichever comes first. By default every 10 minutes. */
  checkpoints?: { everySteps?: number; everyMinutes?: number };
}

/** What a finished stage hands to later ones. */
export interface StageResult {
  /** `null` for the base model. */
  id: string | null;
  /** Its checkpoint's name. */
  name: string;
  /** For `runtime.open` and `runtime.export`. */
  model: Pick<OpenOptions, 'base' | 'checkpoint' | 'qat' | 'quantize'>;
  /** Identifies the weights, wherever the run folder lies. */
  weights: Weights;
  record: StageRecord | undefined;
}

export interface RunContext extends RunModel {
  runtime: Runtime;
  folder: RunFolder;
  emit(event: TrainerEvent): void;
  signal: AbortSignal | undefined;
}

export function resultOf({ folder, base, qat, quantize }: RunContext, origin: Origin): StageResult {
  const records = folder.state.stages;
  const id = typeof origin === 'object' && origin ? origin.choose(records) : origin;
  const record = id === null ? undefined : records[id];
  if (id !== null && !record?.done) throw new InputError(`Stage ${id} is needed before it has finished.`);
  const { name = 'base', weights = null } = record ?? {};
  return { id, name, weights, record, model: { base, checkpoint: folder.locate(weights), qat, quantize } };
}

export interface BatchRow extends Row {
  /** For a sampled row, the version of the weights that sampled each of its trained tokens. */
  versions?: readonly number[];
  /** The oldest version whose cache they may have been sampled over, if caches outlast updates. */
  keptCacheSince?: number;
}

/** What one step trains on. */
export interface Batch {
  rows: readonly BatchRow[];
  metrics?: StepMetrics;
  /** Lines for the stage's file under `trajectories/`. */
  groups?: object[];
}

/** Where rows come from: all that tells one algorithm from another. */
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

export interface Validated {
  metrics: StepMetrics;
  /** JSON, which is kept with the best checkpoint. */
  outcomes?: unknown;
}

/** Makes a stage end in its best checkpoint, and not its last. The weights that it starts from are a candidate too. */
export interface Validator {
  /** Steps between validations. The start and the end are validated too. */
  every: number;
  validate(model: Model, step: number): Promise<Validated>;
  /** By default the lower `loss` wins. */
  isBetter?(candidate: StepMetrics, selection: Pick<Selection, 'best' | 'startScore'>): boolean;
}

export interface Training {
  /** `snapshot` is what the source last saved, or `undefined` at the start. */
  rows(model: Model, snapshot: unknown, run: RunContext): RowSource | Promise<RowSource>;
  validator?: Validator;
  /** For a stage that trains something other than the model. `resume` is what it has saved, if anything. */
  open?(resume: CheckpointRef | undefined): Promise<Model>;
  close?(): Promise<void>;
}

export interface Stage {
  id: string;
  /** What sort of stage it is, such as `sft` or `rl`. With `labels`, it tells a report how to show it. */
  kind: string;
  labels?: Record<string, string>;
  /** The earlier stages whose results it uses. To redo one of those is to redo this. */
  needs: readonly string[];
  /** Work outside the training loop. Every resume calls it again. What it returns is added to the summary. */
  run?(run: RunContext): Promise<object | undefined>;
  /** For a stage with files of its own: throws if the run cannot resume with them, and removes them for a redo. */
  check?(directory: string): Promise<void>;
  forget?(directory: string): Promise<void>;
}

export interface TrainingStage extends Stage {
  /** The name of the checkpoint that it ends in. */
  name: string;
  from: Origin;
  steps: number;
  /** What a message calls the setting that decides `steps`. */
  stepsKey: string;
  optimizer: Schedule & StepOptions & Pick<OpenOptions, 'balanceExperts'>;
  settings: StageSettings;
  /** Keys of `settings` that may change once the stage has saved a step, and once it has finished. */
  freeOnceSaved?: readonly string[];
  freeOnceDone?: readonly string[];
  /** Runs before the model is opened for training, so what it measures needs no memory beside that model. */
  prepare(run: RunContext): Promise<Training>;
}

export const isTraining = <Own extends Stage>(stage: Own): stage is Own & TrainingStage => 'prepare' in stage;

export const idsIn = (origin: Origin): readonly string[] =>
  typeof origin === 'string' ? [origin] : (origin?.among ?? []);

type Given = 'id' | 'from' | 'steps' | 'optimizer';
export type TrainingStageOptions = Pick<TrainingStage, Given> &
  Partial<Omit<TrainingStage, Given | 'prepare'>> &
  (Pick<Training, 'rows' | 'validator'> | Pick<TrainingStage, 'prepare'>);

/** A stage that trains on `rows` in the one loop. A resume refuses a change of its origin, optimizer or settings. */
export function trainingStage(options: TrainingStageOptions): TrainingStage {
  const { id, from, optimizer, needs = [] } = options;
  return {
    kind: 'custom',
    name: id,
    stepsKey: 'steps',
    prepare: async () => options as Training,
    ...options,
    settings: { from: idsIn(from), ...optimizer, ...options.settings },
    needs: [...new Set([...idsIn(from), ...needs])],
  };
}
