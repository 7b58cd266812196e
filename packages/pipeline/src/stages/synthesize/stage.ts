/** The flywheel: a chat model attempts the train tasks, and what the domain verifies becomes SFT data. */

import { relative } from 'node:path';
import { type ChatModel, deriveSeed, InputError, startPace, type Task, TemperkitError } from '@temperkit/core';
import { translated } from '@temperkit/harness';
import { inlineImages } from '@temperkit/images';
import { openAccounts } from '@temperkit/reward-judge';
import { type SamplingOptions, type SynthesisReport, synthesize } from '@temperkit/task-factory';
import type { Stage } from '@temperkit/trainer';
import type { Emit } from '../../results/events.ts';
import type { Summary } from '../../results/summary.ts';
import type { SftSettings } from '../sft/schema.ts';
import { type SftRows, sftStage } from '../sft/stage.ts';
import type { Inputs, RecipeStage } from '../shared/stage.ts';
import type { Synthesis, SynthesisSource } from './sources.ts';
import {
  changeIn,
  checkSynthesis,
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

/** The model may be a server's, which cannot read this machine's files. */
const withImageData = (model: ChatModel): ChatModel => ({
  complete: async (request) => model.complete({ ...request, messages: await inlineImages(request.messages) }),
});

function sampleDomain(
  { domain, environment, tasks }: SynthesisSource,
  { model, options, seed }: { model: SamplingOptions['model']; options: Synthesis['options']; seed: number },
  { directory, emit, signal }: Context,
): Promise<SynthesisReport> {
  const { name, agent } = domain;
  const { samples, keep, minReward, temperature, maxTokens } = options;
  let pace: ((done: number) => number) | undefined;
  // A row must show the prompt that the student will meet: a training harness, or for a plain reply no harness at all.
  const config = ({ id }: Task) => agent?.pool?.draw(SYNTHESIZE_STAGE, id) ?? { prompt: 'none' };
  return synthesize({
    model:
      typeof model === 'function'
        ? (task) => translated(model(task), config(task), agent?.equipment.modules)
        : withImageData(model),
    ...{ config, environment, tasks, samples, keep, minReward, signal },
    out: rowsFile(directory, name),
    seed: deriveSeed(seed, SYNTHESIZE_STAGE, name),
    ...agent?.equipment,
    limits: { ...agent?.equipment.limits, turnTokens: maxTokens },
    sampling: { temperature },
    // Twice what fills the model, since attempts also wait for tools, and results for those before them.
    concurrency: Math.ceil((2 * (options.model?.concurrency ?? CALLS_AT_ONCE)) / samples),
    onProgress({ tasks: done }) {
      const secondsLeft = pace?.(done) ?? null;
      pace ??= startPace(done, tasks.length);
      emit({ type: 'progress', activity: SYNTHESIZE_STAGE, label: name, done, total: tasks.length, secondsLeft });
    },
  });
}

/** Samples the tasks that are left, and returns the domains that have rows which no reviewer has been offered. */
async function sampleAll(inputs: Inputs, synthesis: Synthesis, directory: string): Promise<string[]> {
  const { options, sources } = synthesis;
  const { emit, signal } = inputs;
  const context = { directory, emit, signal };
  const progress = await readProgress(directory);
  const unread: string[] = [];
  const { before, note: onUsage, saved } = await openAccounts(synthesisFolder(directory));
  const { model, close } =
    'open' in synthesis.model
      ? synthesis.model.open({ cache: repliesFolder(directory), before, onUsage })
      : { model: synthesis.model.modelFor, close: undefined };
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
      if (options.solver && verified < attempts) {
        const message = `synthesize.solver failed ${attempts - verified} of ${attempts} tasks of domains.${name}, so it or the grader is at fault. ${rowsFile(directory, name)}.journal lists them, with "verified":0.`;
        emit({ type: 'warning', message });
      }
      if (rows > (record.offered ?? 0)) unread.push(name);
    }
  } finally {
    await close?.();
    await saved();
  }
  return unread;
}

export interface SynthesizeStage extends Stage {
  /** The SFT stage, on the rows that a run folder holds. With `sample`, the tasks that are left are sampled first. */
  sftIn(directory: string, sample: boolean): Promise<{ stage: RecipeStage; warnings: string[] }>;
}

/** Its rows decide SFT's steps, so a run has it sample before the first stage. In its turn it only reports. */
export function synthesizeStage(
  inputs: Inputs,
  synthesis: Synthesis,
  sft: SftSettings,
  data: SftRows,
): SynthesizeStage {
  return {
    id: SYNTHESIZE_STAGE,
    kind: SYNTHESIZE_STAGE,
    needs: [],
    check: (directory) => checkSynthesis(directory, synthesis),
    forget: (directory) => forgetSynthesis(directory),

    async sftIn(directory, sample) {
      const unread = sample ? await sampleAll(inputs, synthesis, directory) : [];
      const { warnings, ...whole } = await withSynthesized(
        inputs,
        synthesis,
        { data, maxTokens: sft.maxTokens },
        directory,
      );
      if (sample && whole.spans.length === data.spans.length) {
        const message = 'synthesize has left no row for SFT: no attempt was verified, or every row was deleted.';
        if (whole.spans.length === 0) {
          throw new InputError(
            `${message} Give it a stronger model, more samples, more maxTokens or a lower minReward.`,
          );
        }
        warnings.push(message);
      } else if (synthesis.options.review && unread.length > 0) await stopForReview(directory, unread);
      return { stage: sftStage(inputs, sft, whole), warnings };
    },

    async run({ folder: { directory } }): Promise<Pick<Summary, 'synthesized'>> {
      const { domains } = await readProgress(directory);
      const synthesized = synthesis.sources.flatMap(({ domain: { name } }) => {
        const counts = domains[name]?.counts;
        return counts ? { domain: name, file: relative(directory, rowsFile(directory, name)), ...counts } : [];
      });
      return { synthesized };
    },
  };
}

async function stopForReview(directory: string, unread: readonly string[]): Promise<never> {
  const progress = await readProgress(directory);
  for (const record of Object.values(progress.domains)) record.offered = record.counts?.rows;
  await writeProgress(directory, progress);
  const steps = unread.map((name) => rowsFile(directory, name)).map((file) => `Read ${file}.md, and edit ${file}.`);
  throw new TemperkitError(
    `The run has stopped for a review, as synthesize.review asks. ${steps.join(' ')} Then run again to train.`,
  );
}
