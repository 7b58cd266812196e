/** Experts that are trained whole on workers. Each domain's chain goes in order, and the domains side by side. */

import { existsSync } from 'node:fs';
import { cp, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createLimiter, InputError, type Limiter, TemperkitError, untilAborted } from '@temperkit/core';
import { flush, forEachAtOnce, ifMissing } from '@temperkit/core/node';
import type { RunEvent } from '../events.ts';
import { METRICS, trajectoryLog } from '../folder/logs.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import { CHECKPOINTS, type StageRecord, stageSchema, weightsIn } from '../folder/state.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { ExpertStage } from '../stages/expert.ts';
import { coldStartOf } from '../stages/sft.ts';
import type { RunContext } from '../training/stage.ts';
import { EXPERT_JOB, type ExpertJob, type ExpertResult, type Spread } from './jobs.ts';

/** How long a run that stops waits for its workers to finish a step and send their checkpoints. */
const HANDOVER_MS = 60_000;

/** Copies the checkpoints of `records` that `to` lacks, and what has been measured of the domain's cold start. */
export async function copyBelongings(from: string, to: string, records: StageRecord[], domain: string): Promise<void> {
  const paths = weightsIn(records)
    .map(({ location }) => location)
    .filter((location) => location.startsWith(`${CHECKPOINTS}/`) && !existsSync(join(to, location)));
  for (const folder of ['budgets', 'evals']) {
    const names = (await readdir(join(from, folder)).catch(ifMissing)) ?? [];
    paths.push(...names.filter((name) => name.startsWith(`cold-start.${domain}.`)).map((name) => `${folder}/${name}`));
  }
  for (const path of paths.filter((each) => existsSync(join(from, each)))) {
    await cp(join(from, path), join(to, path), { recursive: true });
    const files = path.startsWith(CHECKPOINTS) ? await readdir(join(to, path)) : [''];
    for (const name of files) await flush(join(to, path, name));
  }
}

export const logsOf = (id: string): string[] => [METRICS, trajectoryLog(id)];

async function adopt(folder: RunFolder, from: string, { id, domain }: ExpertStage, record: StageRecord): Promise<void> {
  await copyBelongings(from, folder.directory, [record], domain.name);
  for (const log of logsOf(id)) {
    const bytes = (await readFile(join(from, log)).catch(ifMissing)) ?? Buffer.alloc(0);
    // A line at a time, since all of them may be more than a string can hold.
    for (let start = 0, end = bytes.indexOf('\n'); end >= 0; start = end + 1, end = bytes.indexOf('\n', start)) {
      await folder.logs.append(log, [JSON.parse(bytes.toString('utf8', start, end))]);
    }
  }
  await folder.commit({ stages: { ...folder.state.stages, [id]: record }, final: undefined });
}

async function trainElsewhere(
  { folder, emit, signal }: RunContext,
  { dispatcher, hash }: Spread,
  recipe: Recipe,
  stage: ExpertStage,
  inTurn: Limiter,
): Promise<void> {
  const needed = Object.entries(folder.state.stages).filter(([id]) =>
    [coldStartOf(recipe), stage.from, stage.id].includes(id),
  );
  const data: ExpertJob = { id: stage.id, stages: Object.fromEntries(needed) };
  const scratch = await mkdtemp(join(tmpdir(), 'temperkit-expert-'));
  const [sent, into] = [await mkdtemp(join(scratch, 'sent-')), join(scratch, 'received')];
  const bundle = { key: `${stage.id}-${basename(scratch)}`, directory: sent };
  const leaving = new AbortController();
  try {
    await copyBelongings(folder.directory, sent, Object.values(data.stages), stage.domain.name);
    const onNews = (event: unknown): void => emit(event as RunEvent);
    const options = { into, signal: leaving.signal, stop: signal, onNews };
    const running = dispatcher.run({ kind: EXPERT_JOB, hash, data, bundle }, options);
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
export async function trainExpertsElsewhere(
  run: RunContext,
  spread: Spread,
  recipe: Recipe,
  experts: readonly ExpertStage[],
): Promise<void> {
  const domains = [...new Set(experts.map(({ domain }) => domain))].filter(({ judge }) => !judge);
  const inTurn = createLimiter(1);
  await forEachAtOnce(domains, domains.length, run.signal, async (domain, signal) => {
    for (const stage of experts.filter((expert) => expert.domain === domain)) {
      // A worker that is stopped sends back what it has, and another goes on from there.
      while (!run.folder.state.stages[stage.id]?.done) {
        signal.throwIfAborted();
        await trainElsewhere({ ...run, signal }, spread, recipe, stage, inTurn);
      }
    }
  });
}
