/** A worker's side: the same recipe as the run's, and what it does with each kind of job. */

import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm, truncate } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, type JobContext, type JobHandler, messageOf, type Runtime, TemperkitError } from '@temperkit/core';
import { anySignal, UncaughtError, watchUncaught } from '@temperkit/core/node';
import { rolloutWorker } from '@temperkit/rollouts';
import { RunFolder, type RunModel, type TrainerEvent, trainStage } from '@temperkit/trainer';
import type { Recipe } from '../recipe/schema.ts';
import { runModelOf, writeDerivedBase } from './derived-base.ts';
import { copyStageFiles, type ExpertJob, type ExpertResult, logsOf, projectHash } from './remote-experts.ts';
import { type LoadedRecipe, loadStages } from './stages.ts';

export interface RecipeWorker {
  /** The same as a run's only if recipe, data and model are. */
  hash: string;
  /** By kind of job. */
  handlers: { rollout: JobHandler; expert: JobHandler };
  close(): Promise<void>;
}

function found<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new TemperkitError(`This worker's recipe has no ${name}.`);
  return value;
}

/** In a run folder of its own, which holds only what this stage starts from. */
async function trainExpert(
  { inputs: { runtime }, experts }: LoadedRecipe,
  model: RunModel,
  scratch: string,
  { id, stages }: ExpertJob,
  context: JobContext,
): Promise<ExpertResult> {
  const stage = found(
    experts.find((each) => each.id === id),
    `stage ${id}`,
  );
  const [given, made] = [join(scratch, 'given'), await mkdtemp(join(scratch, 'made-'))];
  await context.fetch(given);
  const folder = await RunFolder.open(join(scratch, 'run'), async (state) => ({ ...state, stages }));
  let failure: ExpertResult['failure'];
  try {
    await cp(given, folder.directory, { recursive: true });
    const emit = (event: TrainerEvent) => event.type !== 'checkpoint' && context.tell(event);
    await trainStage({ ...model, runtime, folder, emit, signal: context.signal }, stage);
  } catch (error) {
    if ((folder.state.stages[id]?.step ?? 0) === (stages[id]?.step ?? 0)) throw error;
    const isStopped = context.signal.aborted && !(error instanceof UncaughtError);
    if (!isStopped) failure = { message: `On a worker: ${messageOf(error)}`, isInput: InputError.is(error) };
  } finally {
    await folder.close();
  }
  const record = found(folder.state.stages[id], `result of ${id}`);
  await copyStageFiles(folder.directory, made, [record], stage.domain.name);
  for (const log of logsOf(id).filter((name) => existsSync(join(folder.directory, name)))) {
    await cp(join(folder.directory, log), join(made, log));
    await truncate(join(made, log), folder.state.logs[log] ?? 0);
  }
  await context.leave(made);
  return { record, failure };
}

/** Reads and checks a recipe's inputs as a run would. The caller closes the runtime. */
export async function openWorkshop(options: {
  recipe: Recipe;
  runtime: Runtime;
  signal?: AbortSignal;
}): Promise<RecipeWorker> {
  const { runtime, signal } = options;
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-worker-'));
  const opened: (() => Promise<void>)[] = [];
  const clear = async (): Promise<void> => {
    await Promise.allSettled(opened.map((close) => close()));
    await rm(scratch, { recursive: true, force: true });
  };
  const load = async (): Promise<LoadedRecipe> => {
    const loaded = await loadStages(options.recipe, {
      runtime,
      signal,
      emit() {},
      defer: (close) => opened.push(close),
    });
    await writeDerivedBase(loaded.inputs, scratch);
    return loaded;
  };
  const loaded = await load().catch((error: unknown) => clear().then(() => Promise.reject(error)));
  const { recipe, format, domains } = loaded.inputs;
  const model = runModelOf(loaded.inputs, scratch);
  const rollouts = rolloutWorker({
    ...{ format, scratch, sampling: recipe.rollouts },
    domains: domains.map((domain) => ({ domain, tasks: domain.train?.tasks ?? [] })),
    open: (checkpoint) => runtime.open({ base: model.base, qat: model.qat, quantize: model.quantize, checkpoint }),
  });
  let uncaught = watchUncaught();
  /** An uncaught error fails the jobs in hand, or else the next, so that the run learns of it. The worker goes on. */
  const failingOnUncaught =
    (handle: JobHandler): JobHandler =>
    async (data, context) => {
      const watch = uncaught;
      const own = anySignal(watch.signal, context.signal);
      let hasFailed = true;
      try {
        own.throwIfAborted();
        const result = await handle(data, { ...context, signal: own });
        hasFailed = Boolean(Object(result).failure);
        return result;
      } finally {
        if (hasFailed && watch.signal.aborted && watch === uncaught) {
          uncaught = watchUncaught();
          watch.close();
        }
      }
    };
  return {
    hash: projectHash(loaded.stages),
    handlers: {
      rollout: failingOnUncaught(rollouts.handle),
      expert: failingOnUncaught(async (data, context) => {
        const own = await mkdtemp(join(scratch, 'expert-'));
        return trainExpert(loaded, model, own, data as ExpertJob, context).finally(() =>
          rm(own, { recursive: true, force: true }),
        );
      }),
    },
    close() {
      uncaught.close();
      return rollouts.close().finally(clear);
    },
  };
}
