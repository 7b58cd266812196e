/** A worker's side: the same recipe as the run's, and what it does with each kind of job. */

import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm, truncate } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  allOnceEnded,
  deriveSeed,
  InputError,
  type JobContext,
  type JobHandler,
  messageOf,
  type Runtime,
  TemperkitError,
  untilAborted,
} from '@temperkit/core';
import { AttemptFiles } from '@temperkit/core/node';
import { drawHarness } from '../agents/draw.ts';
import { RunFolder } from '../folder/run-folder.ts';
import { type Inputs, loadInputs } from '../inputs/inputs.ts';
import { withMarkedBase } from '../inputs/marked-base.ts';
import { modelAt, type Recipe } from '../recipe/schema.ts';
import { runAttempt } from '../rollouts/attempt.ts';
import { type Attempt, lostAttempt } from '../rollouts/episode.ts';
import { gradeGroup } from '../rollouts/grading.ts';
import { expertsOf } from '../stages/stages.ts';
import { trainStage } from '../training/train-stage.ts';
import { UncaughtError, watchUncaught } from '../user-code/uncaught.ts';
import { copyBelongings, logsOf } from './experts.ts';
import { projectHash } from './hash.ts';
import type { ExpertJob, ExpertResult, RolloutJob, RolloutResult } from './jobs.ts';
import { Versions } from './versions.ts';

export interface Workshop {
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

/** Large attempts travel as files, since a job's result is one string. */
async function sendBack(ended: readonly Attempt[], scratch: string, { leave }: JobContext): Promise<RolloutResult> {
  const directory = await mkdtemp(join(scratch, 'group-'));
  try {
    const files = new AttemptFiles(directory);
    const stored = await allOnceEnded(ended.map((attempt) => files.put(attempt).catch(lostAttempt)));
    if (files.inUse.size > 0) await leave(directory);
    return { ended: stored };
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}

function rollouts({ recipe, format, domains }: Inputs, versions: Versions, scratch: string): JobHandler {
  const tasks = new Map(domains.map(({ name, train }) => [name, new Map(train?.tasks.map((task) => [task.id, task]))]));
  return async (data, context): Promise<RolloutResult> => {
    const { domain: name, task: id, effort, primedAs, seed, index, groupSize, weights } = data as RolloutJob;
    const domain = found(
      domains.find((each) => each.name === name),
      `domain ${name}`,
    );
    const task = found(tasks.get(name)?.get(id), `task ${id}`);
    const { signal } = context;
    const shared = {
      format,
      sampling: recipe.rollouts,
      task,
      effort,
      primedAs,
      harness: drawHarness(domain.agent, seed, index),
    };
    const ends = await versions.use(weights, context, (sampler) =>
      allOnceEnded(
        Array.from({ length: groupSize }, (_, attempt) =>
          runAttempt(
            domain,
            { ...shared, sampler, seed: deriveSeed(seed, index, attempt) },
            { signal, interrupt: signal },
          ),
        ),
      ),
    );
    signal.throwIfAborted();
    const ended = ends.flatMap((end) => (end.done ? [end.result] : []));
    if (domain.judge) return sendBack(ended, scratch, context);
    return untilAborted(gradeGroup(domain, task, ended, signal), signal);
  };
}

/** In a run folder of its own, which holds only what this stage starts from. */
async function trainExpert(
  inputs: Inputs,
  runtime: Runtime,
  scratch: string,
  { id, stages }: ExpertJob,
  context: JobContext,
): Promise<ExpertResult> {
  const stage = found(
    expertsOf(inputs).find((each) => each.id === id),
    `stage ${id}`,
  );
  const [given, made] = [join(scratch, 'given'), await mkdtemp(join(scratch, 'made-'))];
  await context.fetch(given);
  const folder = await RunFolder.open(join(scratch, 'run'), async (state) => ({ ...state, stages }));
  let failure: ExpertResult['failure'];
  try {
    await cp(given, folder.directory, { recursive: true });
    const run = { runtime, folder, format: inputs.format, signal: context.signal };
    await trainStage(
      { ...run, emit: (event) => event.type !== 'checkpoint' && context.tell(event) },
      inputs.recipe,
      stage,
    );
  } catch (error) {
    if ((folder.state.stages[id]?.step ?? 0) === (stages[id]?.step ?? 0)) throw error;
    const isStopped = context.signal.aborted && !(error instanceof UncaughtError);
    if (!isStopped) failure = { message: `On a worker: ${messageOf(error)}`, isInput: InputError.is(error) };
  } finally {
    await folder.close();
  }
  const record = found(folder.state.stages[id], `result of ${id}`);
  await copyBelongings(folder.directory, made, [record], stage.domain.name);
  for (const log of logsOf(id).filter((name) => existsSync(join(folder.directory, name)))) {
    await cp(join(folder.directory, log), join(made, log));
    await truncate(join(made, log), folder.state.logs[log] ?? 0);
  }
  await context.leave(made);
  return { record, failure };
}

/** Reads and checks a recipe's inputs as a run would. The caller closes the runtime. */
export async function openWorkshop({
  recipe,
  runtime,
  signal,
}: {
  recipe: Recipe;
  runtime: Runtime;
  signal?: AbortSignal;
}): Promise<Workshop> {
  const given = await loadInputs(recipe, runtime, signal);
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-worker-'));
  const clear = async (): Promise<void> => {
    await given.close();
    await rm(scratch, { recursive: true, force: true });
  };
  const inputs = await withMarkedBase(given, runtime, scratch).catch(async (error: unknown) => {
    await clear();
    throw error;
  });
  const versions = new Versions(scratch, (checkpoint) => runtime.open(modelAt(inputs.recipe, checkpoint)));
  let uncaught = watchUncaught();
  /** An uncaught error fails the jobs in hand, or else the next, so that the run hears of it. The worker goes on. */
  const failingOnUncaught =
    (handle: JobHandler): JobHandler =>
    async (data, context) => {
      const watch = uncaught;
      const own = AbortSignal.any([watch.signal, context.signal]);
      setMaxListeners(Number.POSITIVE_INFINITY, own);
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
    hash: projectHash(inputs),
    handlers: {
      rollout: failingOnUncaught(rollouts(inputs, versions, scratch)),
      expert: failingOnUncaught(async (data, context) => {
        const own = await mkdtemp(join(scratch, 'expert-'));
        return trainExpert(inputs, runtime, own, data as ExpertJob, context).finally(() =>
          rm(own, { recursive: true, force: true }),
        );
      }),
    },
    close() {
      uncaught.close();
      return versions.close().finally(clear);
    },
  };
}
