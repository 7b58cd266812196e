/** The run folder's `synthesized/`: each domain's rows, the model's replies, and how far the stage has come. */

import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { ifMissing, namesIn, readJson, writeJson } from '@temperkit/core/node';
import type { Conversation } from '@temperkit/data';
import { changedKey } from '@temperkit/trainer';
import { z } from 'zod';
import { packConversations, readConversationFile } from '../../data/conversations.ts';
import { limitOf, requireRows, warningsOf } from '../../data/report.ts';
import { digestOfSpans, SpanPacker, unpackSpans } from '../../data/spans.ts';
import { askerOf } from '../../data/validation.ts';
import type { DataReport } from '../../results/summary.ts';
import type { SftRows } from '../sft/stage.ts';
import type { Inputs } from '../shared/stage.ts';
import type { Synthesis, SynthesisSource } from './sources.ts';
import { withTurns } from './turns.ts';

export const SYNTHESIZE_STAGE = 'synthesize';
const FOLDER = 'synthesized';
const REPLIES = 'replies';
/** What has been paid for. */
const KEPT = [REPLIES, 'usage.json'];
/** What the stage writes beside a row's messages, for a reviewer. */
const OWN_COLUMNS = ['formatVersion', 'task', 'reward'];

const whole = z.int().min(0);
const countsSchema = z.object({ tasks: whole, attempts: whole, verified: whole, rows: whole, lost: whole });
const progressSchema = z.object({
  formatVersion: z.literal(1),
  domains: z.record(
    z.string(),
    z.object({
      settings: z.record(z.string(), z.unknown()),
      /** As of the last time that every task had been tried. */
      counts: countsSchema.optional(),
      /** The rows written when the run last stopped for a review. */
      offered: whole.optional(),
    }),
  ),
});

export type SynthesisProgress = z.output<typeof progressSchema>;

const progressFile = (run: string): string => join(run, FOLDER, 'progress.json');
export const rowsFile = (run: string, domain: string): string => join(run, FOLDER, `${domain}.jsonl`);
export const synthesisFolder = (run: string): string => join(run, FOLDER);
export const repliesFolder = (run: string): string => join(run, FOLDER, REPLIES);

export async function readProgress(run: string): Promise<SynthesisProgress> {
  return (await readJson(progressFile(run), progressSchema)) ?? { formatVersion: 1, domains: {} };
}

export async function writeProgress(run: string, progress: SynthesisProgress): Promise<void> {
  await mkdir(join(run, FOLDER), { recursive: true });
  await writeJson(progressFile(run), progress);
}

const hasRows = async (file: string): Promise<boolean> =>
  Boolean((await readFile(file, 'utf8').catch(ifMissing))?.trim());

/** How the recipe differs from the one under which a domain was sampled, if it does. */
export function changeIn({ domains }: SynthesisProgress, { domain, settings }: SynthesisSource): string | undefined {
  const before = Object.hasOwn(domains, domain.name) ? domains[domain.name]?.settings : undefined;
  return before && changedKey(before, settings);
}

/** Refuses a recipe under which the rows that the folder holds would have been different. */
export async function checkSynthesis(run: string, { sources }: Synthesis): Promise<void> {
  const progress = await readProgress(run);
  for (const source of sources) {
    const [{ domain }, change] = [source, changeIn(progress, source)];
    if (!change || !(await hasRows(rowsFile(run, domain.name)))) continue;
    throw new InputError(
      `${run} cannot resume with this recipe. Stage ${SYNTHESIZE_STAGE} has sampled domains.${domain.name}, and ${change}. ` +
        `Undo the change, start a run in another folder, or pass --redo ${SYNTHESIZE_STAGE} to discard its rows and all training.`,
    );
  }
}

/** Of one domain, or all. The replies stay: one is used again only for the very same model and request. */
export async function forgetSynthesis(run: string, domain?: string): Promise<void> {
  for (const name of await namesIn(join(run, FOLDER))) {
    const isStale = domain === undefined ? !KEPT.includes(name) : name.startsWith(`${domain}.jsonl`);
    if (isStale) await rm(join(run, FOLDER, name), { recursive: true });
  }
}

/** SFT's data with the rows that the folder holds now, as a reviewer has left them. */
export async function withSynthesized(
  inputs: Inputs,
  synthesis: Synthesis,
  { data, maxTokens }: { data: SftRows; maxTokens: number },
  run: string,
): Promise<SftRows & { warnings: string[] }> {
  const { format, info, signal } = inputs;
  const limit = limitOf('sft.maxTokens', maxTokens, info.contextLength);
  const isValidated = askerOf(data.validation?.asked ?? []);
  const packer = new SpanPacker();
  const reports: DataReport[] = [];
  const warnings: string[] = [];
  for (const { domain, tasks, turns } of synthesis.sources) {
    const file = rowsFile(run, domain.name);
    if (!(await hasRows(file))) continue;
    const read = await readConversationFile(file, { signal });
    // A task may have moved to the test set since it was sampled. A row that a reviewer added names no task.
    const ids = new Set(tasks.map(({ id }) => id));
    const isHeld = (row: Conversation): boolean => {
      const task = row.metadata?.task;
      return isValidated(row.messages) || (typeof task === 'string' ? !ids.has(task) : inputs.evaluation.has(row));
    };
    const rows = read.rows.map((row) => ({
      ...row,
      messages: withTurns(row.messages, turns.get(String(row.metadata?.task))),
    }));
    const { report } = await packConversations(
      { ...read, rows, unused: read.unused.filter((name) => !OWN_COLUMNS.includes(name)) },
      { key: `${SYNTHESIZE_STAGE}.${domain.name}`, packer, isHeld },
      { format, limit, signal, emit: undefined },
    );
    if (report.heldOut < read.rows.length) requireRows(report, limit.name);
    reports.push(report);
    warnings.push(...warningsOf(report));
    if (report.heldOut > 0) {
      warnings.push(
        `${file}: ${report.heldOut} rows are left out of SFT, since they are validation or test tasks, or their tasks are no longer to be sampled.`,
      );
    }
  }
  const spans = [...data.spans, ...unpackSpans(packer.finish())];
  const digest = spans.length === data.spans.length ? data.digest : digestOfSpans(spans);
  return { ...data, spans, digest, reports: [...data.reports, ...reports], warnings };
}
