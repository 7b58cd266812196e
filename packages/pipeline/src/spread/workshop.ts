/** A worker's side: the same recipe as the run's, and what it does with each kind of job. */
import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deriveSeed, type JobContext, type JobHandler, type Runtime, TemperkitError } from '@temperkit/core';
import { drawHarness } from '../agents/draw.ts';
import { RunFolder } from '../folder/run-folder.ts';
import { type Inputs, loadInputs } from '../inputs/inputs.ts';
import { withMarkedBase } from '../inputs/marked-base.ts';
import { modelAt, type Recipe } from '../recipe/schema.ts';
import { allOnceEnded } from '../rollouts/all-once-ended.ts';
import { runAttempt } from '../rollouts/attempt.ts';
import { gradeGroup } from '../rollouts/grading.ts';
import { expertsOf } from '../stages/stages.ts';
import { trainStage } from '../training/train-stage.ts';
import { copyBelongings, logsOf } from './experts.ts';
import { projectHash } from './hash.ts';
import type { ExpertJob, RolloutJob, RolloutResult } from './jobs.ts';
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

function rollouts({ recipe, format, domains }: Inputs, versions: Versions): JobHandler {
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
    return domain.judge ? { ended } : gradeGroup(domain, task, ended, signal);
  };
}

/** In a run folder of its own, which holds only what this stage starts from. */
async function trainExpert(
  inputs: Inputs,
  runtime: Runtime,
  scratch: string,
  { id, stages }: ExpertJob,
  context: JobContext,
) {
  const stage = found(
    expertsOf(inputs).find((each) => each.id === id),
    `stage ${id}`,
  );
  const [given, made] = [join(scratch, 'given'), await mkdtemp(join(scratch, 'made-'))];
  await context.fetch(given);
  const folder = await RunFolder.open(join(scratch, 'run'), async (state) => ({ ...state, stages }));
  try {
    await cp(given, folder.directory, { recursive: true });
    const run = { runtime, folder, format: inputs.format, signal: context.signal };
    await trainStage(
      { ...run, emit: (event) => event.type !== 'checkpoint' && context.tell(event) },
      inputs.recipe,
      stage,
    );
  } finally {
    await folder.close();
  }
  const record = found(folder.state.stages[id], `result of ${id}`);
  await copyBelongings(folder.directory, made, [record], stage.domain.name);
  for (const log of logsOf(id).filter((name) => existsSync(join(folder.directory, name)))) {
    await cp(join(folder.directory, log), join(made, log));
  }
  await context.leave(made);
  return { [id]: record };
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
  return {
    hash: projectHash(inputs),
    handlers: {
      rollout: rollouts(inputs, versions),
      async expert(data, context) {
        const own = await mkdtemp(join(scratch, 'expert-'));
        return trainExpert(inputs, runtime, own, data as ExpertJob, context).finally(() =>
          rm(own, { recursive: true, force: true }),
        );
      },
    },
    close: () => versions.close().finally(clear),
  };
}
