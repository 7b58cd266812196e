/** What the commands that grade a file share. */
import { appendFileSync, writeFileSync } from 'node:fs';
import { InputError, messageOf } from '@temperkit/core';
import type { ReadOptions, Skipped } from '@temperkit/data';
import {
  type BatchOptions,
  costOf,
  estimateGroups,
  type Group,
  type GroupJudge,
  type Usage,
} from '@temperkit/reward-judge';
import type { Command } from 'commander';
import type { Context } from '../context.ts';
import { costNote, formatCount } from '../terminal/text.ts';
import { type JudgeOptions, withJudgeOptions } from './setup.ts';

export interface FileOptions extends JudgeOptions, Omit<ReadOptions, 'signal'> {
  criterion?: string;
  audit?: string;
}

const MOST_SKIPPED = 5;

export const withRowOptions = (command: Command): Command =>
  command
    .option('--criterion <text>', 'what a good response does')
    .option('--map <role=column,...>', 'which column holds what, such as prompt=Question')
    .option(
      '--encoding <name>',
      "the file's text encoding, such as shift_jis (default: UTF-8, UTF-16 or Windows-1252, as detected)",
    );

export function withFileOptions(command: Command): Command {
  return withJudgeOptions(
    withRowOptions(command)
      .option('--audit <file>', 'write every step of every judgment to this new file, a group to a line')
      .option('--dry-run', 'estimate calls, tokens and cost, and call no model'),
  );
}

export function saySkipped(file: string, skipped: readonly Skipped[], { progress }: Context): void {
  for (const { line, reason } of skipped.slice(0, MOST_SKIPPED))
    progress.say(`Skipped ${file} line ${line}: ${reason}`);
  if (skipped.length > MOST_SKIPPED) progress.say(`Skipped ${skipped.length - MOST_SKIPPED} more, which --json lists.`);
}

export function usageLines(usage: Usage | null): string[] {
  if (!usage) return [];
  const { calls, retries, cached, inputTokens, outputTokens, cost, unsaved } = usage;
  return [
    `Calls: ${formatCount(calls)}, of them retries: ${formatCount(retries)}. From the cache: ${formatCount(cached)}. ` +
      `Tokens: ${formatCount(inputTokens)} in and ${formatCount(outputTokens)} out${costNote(cost)}.`,
    ...(unsaved > 0 ? [`Replies that could not be written to the cache: ${formatCount(unsaved)}.`] : []),
  ];
}

export async function printEstimate(
  judge: GroupJudge,
  groups: readonly Group[],
  { prices }: FileOptions,
  { print }: Context,
) {
  const estimate = await estimateGroups(judge, groups);
  const cost = prices ? costOf(estimate, prices) : null;
  print({ groups: groups.length, ...estimate, cost }, () => [
    `Groups: ${formatCount(groups.length)}. Calls: ${formatCount(estimate.calls)}. Tokens: about ` +
      `${formatCount(estimate.inputTokens)} in and ${formatCount(estimate.outputTokens)} out${costNote(cost)}.`,
    'Retries and thinking come on top, and whatever is cached comes off.',
  ]);
}

/** Shows progress, and keeps the audit. `places` says where each group came from. */
export function watchBatch(
  places: readonly object[],
  { audit, concurrency }: FileOptions,
  context: Context,
): BatchOptions {
  try {
    if (audit !== undefined) writeFileSync(audit, '', { flag: 'wx' });
  } catch (cause) {
    throw new InputError(`--audit needs a new file in a folder that exists: ${messageOf(cause)}.`, { cause });
  }
  let done = 0;
  const show = (): void => context.progress.show({ label: 'Judging', done, total: places.length });
  show();
  return {
    signal: context.signal,
    concurrency,
    onJudgment(judgment, index) {
      if (audit !== undefined) appendFileSync(audit, `${JSON.stringify({ ...places[index], ...judgment })}\n`);
      done++;
      show();
    },
  };
}
