/**
 * Priming: a short SFT of the cold start on the experts' own trajectories, each put under its effort.
 *
 * Distillation only reweights what the student already samples. A cold start that ignores the effort samples alike at
 * every effort, and would settle on one length for all. The trajectories come from the RL logs, so none is sampled.
 */

import { join } from 'node:path';
import { isOverBudget } from '@temperkit/budget-control';
import { type ChatFormat, encodePrompt, type TrainingSpan } from '@temperkit/chat';
import { deriveSeed, type Effort, type Task } from '@temperkit/core';
import { readLines } from '@temperkit/core/node';
import { z } from 'zod';
import { total } from '../estimate/workload.ts';
import { trajectoryLog } from '../folder/logs.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { RunContext, Stage } from '../training/stage.ts';
import type { ExpertStage } from './expert.ts';
import { keyed, modelSettings } from './settings.ts';
import { bundleByPrompt, coldStartOf, supervisedRows } from './sft.ts';

const ID = 'mopd-sft';
/** Or the easiest tasks, whose attempts are all correct, would crowd out the rest. */
const MOST_FROM_A_GROUP = 2;

const spanSchema = z.object({
  tokens: z.array(z.number()),
  mask: z.array(z.number()),
  effortSlot: z.object({ start: z.number(), tokens: z.array(z.number()) }).optional(),
});
type LoggedSpan = z.output<typeof spanSchema>;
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

type Priming = NonNullable<Recipe['mopd']>['sft'];

export function primingStage(inputs: Inputs, priming: Priming, experts: readonly ExpertStage[]): Stage {
  const { steps, ...training } = priming;
  return {
    id: ID,
    name: 'primed-student',
    from: coldStartOf(inputs.recipe),
    steps,
    stepsKey: 'mopd.sft.steps',
    optimizer: priming,
    settings: {
      ...modelSettings(inputs),
      'the list of experts': experts.map(({ name }) => name),
      ...keyed('mopd.sft', training),
    },
    workload(assumed) {
      const rows = experts.map(({ domain }) => {
        const { sampled, read, promptTokens } = assumed.attemptsIn(domain);
        const prompt = domain.train ? promptTokens(domain.train, priming.batchSize) : 0;
        return { trainTokens: sampled, contextTokens: prompt + read };
      });
      return { ...total(rows, (steps * priming.batchSize) / experts.length), updates: steps };
    },
    async prepare(run) {
      const spans: TrainingSpan[] = [];
      for (const expert of experts) {
        const own = await examplesOf(run, inputs, expert, priming.trajectories);
        const message = `${expert.id} logged no correct trajectory within its budget, so ${ID} has no example of it.`;
        if (own.length === 0) run.emit({ type: 'warning', message });
        spans.push(...own);
      }
      return {
        rows: () => supervisedRows(bundleByPrompt(spans), priming.batchSize, deriveSeed(inputs.recipe.seed, ID)),
      };
    },
  };
}

/** Finished, correct attempts within the target budget, from the steps nearest to the checkpoint that was kept. */
async function examplesOf(
  { folder, format }: RunContext,
  { info }: Inputs,
  { id, domain, effort, target, steps }: ExpertStage,
  limit: number,
): Promise<TrainingSpan[]> {
  const keptStep = folder.state.stages[id]?.selection?.best.step ?? steps;
  const tasks = new Map(domain.train?.tasks.map((task) => [task.id, task]));
  let found: { distance: number; spans: TrainingSpan[] }[] = [];
  const nearest = () => found.sort((a, b) => a.distance - b.distance).slice(0, limit);

  for await (const line of readLines(join(folder.directory, trajectoryLog(id)))) {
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
      const spans = trajectory.spans
        .flatMap((span) => (domain.agent ? withEffort(span, effort) : [withPrompt(span, format, task, effort)]))
        .filter(({ tokens }) => tokens.length <= info.contextLength);
      if (spans.length > 0) found.push({ distance: Math.abs(group.step - 1 - keptStep), spans });
    }
    if (found.length > 2 * limit) found = nearest();
  }
  return nearest().flatMap(({ spans }) => spans);
}

/** The sampled ids are kept as they are. Only the prompt before them is written again. */
function withPrompt({ tokens, mask }: LoggedSpan, format: ChatFormat, task: Task, effort: Effort | null): TrainingSpan {
  const prompt = encodePrompt(format, task.messages, { effort }).tokens;
  const start = mask.indexOf(1);
  return { tokens: [...prompt, ...tokens.slice(start)], mask: [...prompt.map(() => 0), ...mask.slice(start)] };
}

/** Each of an agent's spans has a prompt of its own, and says where in it an effort goes. */
function withEffort({ tokens, mask, effortSlot: slot }: LoggedSpan, effort: Effort | null): TrainingSpan[] {
  if (!slot) return effort ? [] : [{ tokens, mask }];
  const unsampled = slot.tokens.map(() => 0);
  return [
    { tokens: tokens.toSpliced(slot.start, 0, ...slot.tokens), mask: mask.toSpliced(slot.start, 0, ...unsampled) },
  ];
}
