/** How often the final model keeps its head's guesses, on tasks that the head did not learn from. */

import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type DraftCounts, deriveSeed, draw, type Sampler } from '@temperkit/core';
import { digest, forEachAtOnce, readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';
import { DRAFT_STAGE } from '../folder/state.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { studentEfforts } from '../recipe/efforts.ts';
import { modelAt } from '../recipe/schema.ts';
import { runAttempt } from '../rollouts/attempt.ts';
import type { RunContext, Stage } from '../training/stage.ts';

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

/** It samples as the evaluation does, on the same split. With no head or no such tasks there is nothing to count. */
export async function measureAcceptance(
  { runtime, folder, format, signal }: RunContext,
  { recipe, domains }: Inputs,
  final: Stage | undefined,
): Promise<DraftCounts | undefined> {
  const { split, topP, temperature = recipe.rollouts.temperature, maxTokens = recipe.rollouts.maxTokens } = recipe.eval;
  if (!recipe.draft || split === 'none') return undefined;
  const seed = deriveSeed(recipe.seed, DRAFT_STAGE, 'acceptance');
  const jobs = domains.flatMap((domain) =>
    draw(domain[split]?.tasks ?? [], TASKS_A_DOMAIN, seed).map((task) => ({ domain, task })),
  );
  if (jobs.length === 0) return undefined;

  const { efforts = studentEfforts(recipe), unroll } = recipe.draft;
  const [weights, head] = [folder.resultOf(final?.id ?? null), folder.resultOf(DRAFT_STAGE)];
  const sampling = { temperature, topP, maxTokens };
  const facts = [weights, head, sampling, domains.map((domain) => domain[split]?.digest)];
  const file = join(folder.directory, 'evals', `${DRAFT_STAGE}.${digest(facts)}.json`);
  const stored = await readJson(file, countsSchema);
  if (stored) return stored;

  const counts: DraftCounts = { drafted: [], accepted: [] };
  const draft = { directory: folder.locate(head)?.location, length: Math.min(unroll, LONGEST_DRAFT) };
  const model = await runtime.open({ ...modelAt(recipe, folder.locate(weights)), draft });
  const shared = { sampler: counting(model, counts), format, sampling };
  await forEachAtOnce([...jobs.entries()], AT_ONCE, signal, async ([index, { domain, task }], signal) => {
    const own = { task, effort: efforts[index % efforts.length] ?? null, seed: deriveSeed(seed, index) };
    const harness = domain.agent?.pool?.draw(seed, task.id);
    await runAttempt(domain, { ...shared, ...own, harness }, { signal, interrupt: signal });
  }).finally(() => model.close());
  await mkdir(dirname(file), { recursive: true });
  await writeJson(file, { formatVersion: 1, ...counts });
  return counts;
}
