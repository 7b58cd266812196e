/** How often the final model keeps its head's guesses, on tasks that the head did not learn from. */

import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type DraftCounts, deriveSeed, draw, type Sampler } from '@temperkit/core';
import { digest, forEachAtOnce, readJson, writeJson } from '@temperkit/core/node';
import { type Sampling, sampleGroup } from '@temperkit/rollouts';
import { type Origin, type RunContext, resultOf, type Stage } from '@temperkit/trainer';
import { z } from 'zod';
import type { Summary } from '../../results/summary.ts';
import type { Split } from '../../settings/common.ts';
import type { Inputs } from '../shared/stage.ts';
import { groupAt } from './samples.ts';
import type { DraftSettings } from './schema.ts';
import { DRAFT_STAGE } from './stage.ts';

const TASKS_A_DOMAIN = 24;
/** Few enough for a round to have rows for every draft at its full length. */
const AT_ONCE = 8;
const LONGEST_DRAFT = 7;

const countsSchema = z.object({ drafted: z.array(z.int()), accepted: z.array(z.int()) });

function counting(model: Sampler, total: DraftCounts): Sampler {
  return {
    async sample(request) {
      const sample = await model.sample(request);
      for (const key of ['drafted', 'accepted'] as const) {
        for (const [i, count] of sample.drafts?.[key].entries() ?? []) total[key][i] = (total[key][i] ?? 0) + count;
      }
      return sample;
    },
  };
}

interface Trial {
  split: Split;
  sampling: Sampling;
  /** The model that the head drafts for. */
  final: Origin;
}

export const acceptanceStage = (inputs: Inputs, draft: DraftSettings, trial: Trial): Stage => ({
  id: 'draft-eval',
  kind: 'eval',
  needs: [DRAFT_STAGE],
  run: async (run): Promise<Pick<Summary, 'drafts'>> => ({
    drafts: await measureAcceptance(run, inputs, draft, trial),
  }),
});

/** It samples as the evaluation does, on the same split. With no such tasks there is nothing to count. */
async function measureAcceptance(
  run: RunContext,
  { recipe, format, domains, efforts: learned }: Inputs,
  { efforts = learned, unroll }: DraftSettings,
  { split, sampling, final }: Trial,
): Promise<DraftCounts | undefined> {
  const seed = deriveSeed(recipe.seed, DRAFT_STAGE, 'acceptance');
  const prompts = domains.flatMap((domain) =>
    draw(domain[split]?.tasks ?? [], TASKS_A_DOMAIN, seed).map((task) => ({ domain, task })),
  );
  if (prompts.length === 0) return undefined;

  const [target, head] = [resultOf(run, final), resultOf(run, DRAFT_STAGE)];
  const facts = [target.weights, head.weights, sampling, domains.map((domain) => domain[split]?.digest)];
  const file = join(run.folder.directory, 'evals', `${DRAFT_STAGE}.${digest(facts)}.json`);
  const stored = await readJson(file, countsSchema);
  if (stored) return stored;

  const counts: DraftCounts = { drafted: [], accepted: [] };
  const draft = { directory: head.model.checkpoint?.location, length: Math.min(unroll, LONGEST_DRAFT) };
  const model = await run.runtime.open({ ...target.model, draft });
  const shared = { prompts, efforts, sampler: counting(model, counts), format, sampling, size: 1, seed };
  await forEachAtOnce([...prompts.keys()], AT_ONCE, run.signal, async (index, signal) => {
    await sampleGroup(groupAt(shared, index), signal);
  }).finally(() => model.close());
  await mkdir(dirname(file), { recursive: true });
  await writeJson(file, { formatVersion: 1, ...counts });
  return counts;
}
