/** What an expert hands to distillation beside its weights: its own good attempts. They come from its log. */

import { join } from 'node:path';
import { isOverBudget } from '@temperkit/budget-control';
import { mediaOf, type Task } from '@temperkit/core';
import { readLines } from '@temperkit/core/node';
import { mediaSchema } from '@temperkit/images';
import { keptImage, type RunContext, resultOf, trajectoryLog } from '@temperkit/trainer';
import { z } from 'zod';
import type { RecipeDomain } from '../../domains/domain.ts';

/** Or the easiest tasks, whose attempts are all correct, would crowd out the rest. */
const MOST_FROM_A_GROUP = 2;

const spanSchema = z.object({
  tokens: z.array(z.number()),
  media: z.array(mediaSchema).optional(),
  mask: z.array(z.number()),
  effortSlot: z.object({ start: z.number(), tokens: z.array(z.number()) }).optional(),
});
export type LoggedSpan = z.output<typeof spanSchema>;
const groupSchema = z.object({
  formatVersion: z.literal(1),
  step: z.number(),
  task: z.string(),
  budget: z.number().optional(),
  attempts: z.array(
    z.object({
      reward: z.number().nullable(),
      used: z.number(),
      trajectory: z.object({ stopReason: z.string(), spans: z.array(spanSchema) }),
    }),
  ),
});

/** A logged span, with its images ready to be read. */
export const withKeptImages = (directory: string, span: LoggedSpan): LoggedSpan => ({
  ...span,
  ...mediaOf({ media: span.media?.map(({ image, starts }) => ({ image: keptImage(directory, image), starts })) }),
});

export interface Example {
  task: Task;
  spans: LoggedSpan[];
}

/** Finished, correct attempts within the target budget, from the steps nearest to the checkpoint that was kept. */
export async function examplesOf(
  run: RunContext,
  { id, domain, target }: { id: string; domain: RecipeDomain; target: number | undefined },
  limit: number,
): Promise<Example[]> {
  const { record } = resultOf(run, id);
  const keptStep = record?.selection?.best.step ?? record?.steps ?? 0;
  const tasks = new Map(domain.train?.tasks.map((task) => [task.id, task]));
  let found: (Example & { distance: number })[] = [];
  const nearest = () => found.sort((a, b) => a.distance - b.distance).slice(0, limit);

  for await (const line of readLines(join(run.folder.directory, trajectoryLog(id)))) {
    const { data: group } = groupSchema.safeParse(line);
    const task = group && tasks.get(group.task);
    if (!group || !task) continue;
    const budget = group.budget ?? Number.POSITIVE_INFINITY;
    const good = group.attempts.filter(
      ({ reward, used, trajectory }) =>
        domain.isCorrect(reward) &&
        trajectory.stopReason === 'stop' &&
        !isOverBudget({ used, budget, multiplier: target ?? 1 }),
    );
    for (const { trajectory } of good.slice(0, MOST_FROM_A_GROUP)) {
      found.push({
        task,
        spans: trajectory.spans.map((span) => withKeptImages(run.folder.directory, span)),
        distance: Math.abs(group.step - 1 - keptStep),
      });
    }
    if (found.length > 2 * limit) found = nearest();
  }
  return nearest();
}
