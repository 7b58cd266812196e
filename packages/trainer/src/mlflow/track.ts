import { basename } from 'node:path';
import type { RunSummary } from '../folder/read-logs.ts';
import { isTraining, type RunContext, type Stage } from '../training/stage.ts';
import { openIdentity } from './identity.ts';
import { mlflowServer } from './server.ts';
import { startMlflowSink } from './sink.ts';
import { paramsOf } from './tracked-run.ts';

export interface MlflowOptions {
  /** It is created if need be. Default: `MLFLOW_EXPERIMENT_NAME`, or else `temperkit`. */
  experiment?: string;
  /** Default: the run folder's name. */
  name?: string;
  /** Numbers to log, by name, once the run has finished. */
  results?(summary: RunSummary): Record<string, number>;
}

/** Called with the summary, or with none if the run was stopped or has failed. */
export type EndTracking = (summary: RunSummary | undefined) => Promise<void>;

/** Throws unless the environment names a tracking server. It does not call it. */
export const checkMlflow = (): void => void mlflowServer();

export async function trackInMlflow(
  { folder, emit, signal }: RunContext,
  stages: readonly Stage[],
  options: MlflowOptions & { recipe: object; isRedone: boolean },
): Promise<EndTracking> {
  const { directory, state } = folder;
  const { experiment = process.env.MLFLOW_EXPERIMENT_NAME || 'temperkit', name = basename(directory) } = options;
  const identity = await openIdentity({ directory, stages: state.stages }, stages.filter(isTraining), options.isRedone);
  const warn = (message: string): void => emit({ type: 'warning', message });
  const description = { experiment, name, params: paramsOf(options.recipe) };
  const sink = startMlflowSink(mlflowServer(), identity, description, { signal, warn });
  await folder.addSink(sink.write);
  return (summary) =>
    sink.close(
      summary ? 'FINISHED' : signal?.aborted ? 'KILLED' : 'FAILED',
      () => (summary && options.results?.(summary)) ?? {},
    );
}
