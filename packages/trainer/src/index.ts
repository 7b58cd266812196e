export type * from './events.ts';
export { kindInFormat1 } from './folder/format-1.ts';
export { keepImages, keptImage } from './folder/images.ts';
export { METRICS, trajectoryLog } from './folder/logs.ts';
export {
  type MetricsLine,
  type RunSummary,
  readMetrics,
  readRunSummary,
  readStages,
  type StageDescription,
  SUMMARY_FILE,
} from './folder/read-logs.ts';
export { readSavedRun } from './folder/redo.ts';
export { RunFolder } from './folder/run-folder.ts';
export type { DatedLine, MetricsSink } from './folder/sinks.ts';
export {
  CHECKPOINTS,
  locate,
  RECIPE_FILE,
  type RunState,
  readState,
  type SavedRun,
  type Selection,
  STATE_FILE,
  type StageRecord,
  stageSchema,
  type Weights,
  weightsIn,
} from './folder/state.ts';
export { type RunStatus, readStatus } from './folder/status.ts';
export { readDiagnoses, readWarnings } from './folder/warnings.ts';
export { checkMlflow, type MlflowOptions } from './mlflow/track.ts';
export { type PlanContext, type RunControl, type RunPlan, type RunStagesOptions, runPlan, runStages } from './run.ts';
export { type Epochs, inEpochs } from './training/batches.ts';
export { trainStage } from './training/loop.ts';
export { changedKey, checkStages, checkUnchanged } from './training/resume.ts';
export { DECAY_SHARE, type Schedule } from './training/schedule.ts';
export * from './training/stage.ts';
