import { parseInput } from '@temperkit/core';
import { z } from 'zod';
import type { Group } from './group.ts';
import type { GroupJudge, Judgment } from './group-judge.ts';
import { type Estimate, sumEstimates } from './guard/cost.ts';
import { SpendingCapError } from './guard/ledger.ts';

export interface BatchOptions {
  /** Groups under way at once. Default 4. */
  concurrency?: number;
  /** Called with each judgment as it comes. */
  onJudgment?: (judgment: Judgment, index: number) => void | Promise<void>;
  signal?: AbortSignal;
}

export interface Batch {
  /** In the groups' order, without their audits. A group that was not reached is `null`. */
  judgments: (Omit<Judgment, 'audit'> | null)[];
  /** Why it ended early. */
  stopped?: string;
}

const OUTAGES_IN_A_ROW = 8;

/** Grades many groups. It stops early, with what it has, at the spending cap or when the model's calls keep failing. */
export async function gradeGroups(
  judge: GroupJudge,
  groups: readonly Group[],
  options: BatchOptions = {},
): Promise<Batch> {
  const { concurrency } = parseInput(z.object({ concurrency: z.int().min(1).default(4) }), options, 'gradeGroups');
  const { onJudgment, signal } = options;
  const batch: Batch = { judgments: groups.map(() => null) };
  const queue = groups.entries();
  const errors: unknown[] = [];
  let outages = 0;

  const work = async (): Promise<void> => {
    for (const [index, group] of queue) {
      if (batch.stopped || errors.length > 0) return;
      const judgment = await judge.grade(group, { signal });
      const { audit: _, ...result } = judgment;
      batch.judgments[index] = result;
      await onJudgment?.(judgment, index);
      outages = result.failure?.outage ? outages + 1 : 0;
      if (outages >= OUTAGES_IN_A_ROW) {
        batch.stopped ??= `The judge's calls failed for ${outages} groups in a row. ${result.failure?.reason}`;
      }
    }
  };
  const stop = (error: unknown): void => {
    if (SpendingCapError.is(error)) batch.stopped ??= error.message;
    else errors.push(error);
  };
  await Promise.all(Array.from({ length: concurrency }, () => work().catch(stop)));
  if (errors.length > 0) throw errors[0];
  return batch;
}

export async function estimateGroups(judge: GroupJudge, groups: readonly Group[]): Promise<Estimate> {
  const estimates: Estimate[] = [];
  for (const group of groups) estimates.push(await judge.estimate(group));
  return sumEstimates(estimates);
}
