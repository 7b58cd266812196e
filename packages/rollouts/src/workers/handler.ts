import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  allOnceEnded,
  type CheckpointRef,
  type JobContext,
  type JobHandler,
  type Model,
  type Task,
  TemperkitError,
} from '@temperkit/core';
import { AttemptFiles } from '@temperkit/core/node';
import { type Attempt, lostAttempt } from '../attempts/attempt.ts';
import type { Domain } from '../attempts/domain.ts';
import { gradeGroup } from '../groups/grade.ts';
import { type Group, sampleGroup } from '../groups/sample.ts';
import type { RolloutJob, RolloutResult } from './jobs.ts';
import { Versions } from './versions.ts';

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

export interface RolloutWorkerOptions extends Pick<Group, 'format' | 'sampling'> {
  /** Each domain, with the tasks that a job may name. */
  domains: readonly { domain: Domain; tasks: readonly Task[] }[];
  open(checkpoint: CheckpointRef): Promise<Model>;
  /** A folder for the weights that it is sent. */
  scratch: string;
}

/** A worker's side of `startRounds`: it samples and grades one group a job. */
export function rolloutWorker(options: RolloutWorkerOptions): { handle: JobHandler; close(): Promise<void> } {
  const { format, sampling, scratch } = options;
  const versions = new Versions(scratch, options.open);
  const known = new Map(
    options.domains.flatMap(({ domain, tasks }) =>
      tasks.map((task) => [`${domain.name}/${task.id}`, { domain, task }] as const),
    ),
  );
  return {
    close: () => versions.close(),
    async handle(data, context): Promise<RolloutResult> {
      const { domain: name, task: id, index: key, groupSize: size, weights, ...rest } = data as RolloutJob;
      const found = known.get(`${name}/${id}`);
      if (!found) throw new TemperkitError(`This worker has no task ${id} in domain ${name}.`);
      const { ended } = await versions.use(weights, context, (sampler) =>
        sampleGroup({ ...found, ...rest, sampler, format, sampling, size, key }, context.signal),
      );
      if (found.domain.isGradedLocally) return sendBack(ended, scratch, context);
      return gradeGroup(found.domain, found.task, ended, context.signal);
    },
  };
}
