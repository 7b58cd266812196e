/** Experts that are trained whole on workers. Each domain's chain goes in order, and the domains side by side. */

import { existsSync } from 'node:fs';
import { cp, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createLimiter, InputError, type Limiter, TemperkitError, untilAborted } from '@temperkit/core';
import { digest, flush, forEachAtOnce, ifMissing, namesIn } from '@temperkit/core/node';
import type { Workers } from '@temperkit/rollouts';
import {
  CHECKPOINTS,
  isTraining,
  METRICS,
  type RunContext,
  type RunFolder,
  type RunState,
  type Stage,
  type StageRecord,
  stageSchema,
  type TrainerEvent,
  trajectoryLog,
  weightsIn,
} from '@temperkit/trainer';
import { DRAFT_STAGE } from '../stages/draft/stage.ts';
import type { ExpertStage } from '../stages/rl/stage.ts';
import { SFT_STAGE } from '../stages/sft/stage.ts';

/** It changes when a worker and a run of different versions could misread each other. */
const PROTOCOL = 3;

/** Of all that decides what a worker samples, grades and trains: content, and no path. */
export function projectHash(stages: readonly Stage[]): string {
  const shared = stages.filter(isTraining).filter(({ id }) => id !== SFT_STAGE && id !== DRAFT_STAGE);
  return digest([PROTOCOL, shared.map(({ id, steps, settings }) => [id, steps, settings])]);
}

/** One expert, from wherever it stands. Its bundle has the checkpoints that `stages` name, and the domain's budgets so far. */
export interface ExpertJob {
  id: string;
  stages: RunState['stages'];
}

/** An expert that was stopped, or that failed, comes back with the steps that it finished. */
export interface ExpertResult {
  record: unknown;
  failure?: { message: string; isInput: boolean };
}

/** How long a run that stops waits for its workers to finish a step and send their checkpoints. */
const HANDOVER_MS = 60_000;

/** Copies the checkpoints of `records` that `to` lacks, and what has been measured in the domain. */
export async function copyStageFiles(from: string, to: string, records: StageRecord[], domain: string): Promise<void> {
  const paths = weightsIn(records)
    .map(({ location }) => location)
    .filter((location) => location.startsWith(`${CHECKPOINTS}/`) && !existsSync(join(to, location)));
  for (const folder of ['budgets', 'evals']) {
    const names = await namesIn(join(from, folder));
    paths.push(...names.filter((name) => name.split('.')[1] === domain).map((name) => `${folder}/${name}`));
  }
  for (const path of paths.filter((each) => existsSync(join(from, each)))) {
    await cp(join(from, path), join(to, path), { recursive: true });
    const files = path.startsWith(CHECKPOINTS) ? await readdir(join(to, path)) : [''];
    for (const name of files) await flush(join(to, path, name));
  }
}

export const logsOf = (id: string): string[] => [METRICS, trajectoryLog(id)];

async function adopt(folder: RunFolder, from: string, { id, domain }: ExpertStage, record: StageRecord): Promise<void> {
  await copyStageFiles(from, folder.directory, [record], domain.name);
  for (const log of logsOf(id)) {
    const bytes = (await readFile(join(from, log)).catch(ifMissing)) ?? Buffer.alloc(0);
    // A line at a time, since all of them may be more than a string can hold.
    for (let start = 0, end = bytes.indexOf('\n'); end >= 0; start = end + 1, end = bytes.indexOf('\n', start)) {
      await folder.logs.append(log, [JSON.parse(bytes.toString('utf8', start, end))]);
    }
  }
  await folder.commit({ stages: { ...folder.state.stages, [id]: record }, final: undefined });
}

async function trainOnWorker(
  { folder, emit, signal }: RunContext,
  { dispatcher, hash }: Workers,
  stage: ExpertStage,
  inTurn: Limiter,
): Promise<void> {
  const needed = Object.entries(folder.state.stages).filter(([id]) => id === stage.id || stage.needs.includes(id));
  const data: ExpertJob = { id: stage.id, stages: Object.fromEntries(needed) };
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-expert-'));
  const [sent, into] = [await mkdtemp(join(scratch, 'sent-')), join(scratch, 'received')];
  const bundle = { key: `${stage.id}-${basename(scratch)}`, directory: sent };
  const leaving = new AbortController();
  try {
    await copyStageFiles(folder.directory, sent, Object.values(data.stages), stage.domain.name);
    const onNews = (event: unknown): void => emit(event as TrainerEvent);
    const options = { into, signal: leaving.signal, stop: signal, onNews };
    const running = dispatcher.run({ kind: 'expert', hash, data, bundle }, options);
    const { failure, ...result } = (await untilAborted(running, signal, HANDOVER_MS)) as ExpertResult;
    const record = stageSchema.parse(result.record);
    // A commit prunes the checkpoints that it does not name, so only one stage arrives at a time.
    await inTurn(() => adopt(folder, into, stage, record));
    emit({ type: 'checkpoint', stage: stage.id, step: record.step, final: record.done });
    if (failure) throw new (failure.isInput ? InputError : TemperkitError)(failure.message);
  } finally {
    leaving.abort();
    await dispatcher.forget(bundle.key);
    await rm(scratch, { recursive: true, force: true });
  }
}

/** It leaves a judged domain to the run, which keeps the judge's costs. */
export async function trainExpertsOnWorkers(
  run: RunContext,
  workers: Workers,
  experts: readonly ExpertStage[],
): Promise<undefined> {
  const domains = [...new Set(experts.map(({ domain }) => domain))].filter(({ judge }) => !judge);
  const inTurn = createLimiter(1);
  await forEachAtOnce(domains, domains.length, run.signal, async (domain, signal) => {
    for (const stage of experts.filter((expert) => expert.domain === domain)) {
      // A worker that is stopped sends back what it has, and another goes on from there.
      while (!run.folder.state.stages[stage.id]?.done) {
        signal.throwIfAborted();
        await trainOnWorker({ ...run, signal }, workers, stage, inTurn);
      }
    }
  });
}
