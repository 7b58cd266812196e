/** The flywheel: a chat model attempts the train tasks, and what the domain verifies becomes SFT data. */

import { relative } from 'node:path';
import { type ChatModel, deriveSeed, InputError, TemperkitError } from '@temperkit/core';
import { type SynthesisReport, synthesize } from '@temperkit/task-factory';
import { type Emit, startPace } from '../events.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { openAccounts } from '../judge/accounts.ts';
import type { SynthesisSummary } from '../summary.ts';
import type { Synthesis, SynthesisSource } from './sources.ts';
import {
  changeIn,
  forgetSynthesis,
  readProgress,
  repliesFolder,
  rowsFile,
  SYNTHESIZE_STAGE,
  synthesisFolder,
  withSynthesized,
  writeProgress,
} from './store.ts';

interface Context {
  /** The run folder. */
  directory: string;
  emit: Emit;
  signal: AbortSignal | undefined;
}

/** The guard's own default. */
const CALLS_AT_ONCE = 8;

function sampleDomain(
  { domain, environment, tasks }: SynthesisSource,
  { model, options, seed }: { model: ChatModel; options: Synthesis['options']; seed: number },
  { directory, emit, signal }: Context,
): Promise<SynthesisReport> {
  const { name, agent } = domain;
  const { samples, keep, minReward, temperature, maxTokens } = options;
  let pace: ((done: number) => number) | undefined;
  return synthesize({
    ...{ model, environment, tasks, samples, keep, minReward, signal },
    out: rowsFile(directory, name),
    seed: deriveSeed(seed, SYNTHESIZE_STAGE, name),
    // A row must show the prompt that the student will meet: a training harness, or for a plain reply no harness at all.
    ...agent?.equipment,
    config: ({ id }) => agent?.pool?.draw(SYNTHESIZE_STAGE, id) ?? { prompt: 'none' },
    limits: { ...agent?.equipment.limits, turnTokens: maxTokens },
    sampling: { temperature },
    // Twice what fills the model, since attempts also wait for tools, and results for those before them.
    concurrency: Math.ceil((2 * (options.model.concurrency ?? CALLS_AT_ONCE)) / samples),
    onProgress({ tasks: done }) {
      const secondsLeft = pace?.(done) ?? null;
      pace ??= startPace(done, tasks.length);
      emit({ type: 'progress', activity: SYNTHESIZE_STAGE, label: name, done, total: tasks.length, secondsLeft });
    },
  });
}

/** Samples the tasks that are left, and gives the inputs with the rows. It rejects if a person is to read them first. */
export async function runSynthesis(inputs: Inputs, synthesis: Synthesis, context: Context): Promise<Inputs> {
  const { options, sources } = synthesis;
  const { directory, emit, signal } = context;
  const progress = await readProgress(directory);
  const unread: string[] = [];
  const { before, note: onUsage, saved } = await openAccounts(synthesisFolder(directory));
  const { model, close } = synthesis.model.open({ cache: repliesFolder(directory), before, onUsage });
  try {
    for (const source of sources) {
      const { name } = source.domain;
      // Only a domain that has no rows gets here with other settings.
      const isChanged = changeIn(progress, source) !== undefined;
      if (isChanged) await forgetSynthesis(directory, name);
      const record = { ...(isChanged ? {} : progress.domains[name]), settings: source.settings };
      progress.domains[name] = record;
      await writeProgress(directory, progress);
      const report = await sampleDomain(source, { model, options, seed: inputs.recipe.seed }, context);
      const { tasks, attempts, verified, rows, lost } = report;
      record.counts = { tasks, attempts, verified, rows, lost: lost?.tasks ?? 0 };
      await writeProgress(directory, progress);
      emit({ type: 'synthesized', result: { domain: name, file: rowsFile(directory, name), ...record.counts } });
      if (lost) {
        const message = `synthesize: no attempt at ${lost.tasks} tasks of domains.${name} could be graded. The latest: ${lost.reason}`;
        emit({ type: 'warning', message });
      }
      if (rows > (record.offered ?? 0)) unread.push(name);
    }
  } finally {
    await close();
    await saved();
  }

  const whole = await withSynthesized(inputs, directory, signal);
  if (whole.sft.length === inputs.sft.length) {
    const message = 'synthesize has left no row for SFT: no attempt was verified, or every row was deleted.';
    if (whole.sft.length > 0) return { ...whole, warnings: [...whole.warnings, message] };
    throw new InputError(`${message} Give it a stronger model, more samples, more maxTokens or a lower minReward.`);
  }
  if (!options.review || unread.length === 0) return whole;
  for (const record of Object.values(progress.domains)) record.offered = record.counts?.rows;
  await writeProgress(directory, progress);
  const steps = unread.map((name) => rowsFile(directory, name)).map((file) => `Read ${file}.md, and edit ${file}.`);
  throw new TemperkitError(
    `The run has stopped for a review, as synthesize.review asks. ${steps.join(' ')} Then run again to train.`,
  );
}

export async function summarizeSynthesis({ sources }: Synthesis, directory: string): Promise<SynthesisSummary[]> {
  const { domains } = await readProgress(directory);
  return sources.flatMap(({ domain: { name } }) => {
    const counts = domains[name]?.counts;
    return counts ? { domain: name, file: relative(directory, rowsFile(directory, name)), ...counts } : [];
  });
}
