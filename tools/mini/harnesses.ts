/**
 * RL in one harness against RL in redrawn ones, scored on combinations that neither SFT nor RL has met.
 *
 * Both start from one cold start, which has seen every module. A miniature cannot read a tool that it has never seen,
 * so leaving modules out of SFT would decide the matter before RL began.
 */
import { join } from 'node:path';
import type { Runtime } from '@temperkit/core';
import { createHarnessPool } from '@temperkit/harness';
import { type EvalResult, parseRecipe, type RecipeInput, runRecipe } from '@temperkit/pipeline';
import { HARNESSES, miniRecipe } from '../../apps/cli/src/recipes/mini/recipe.ts';
import { MINI } from '../../apps/cli/src/recipes/mini/sizes.ts';
import { averaged, scoreAndRange } from './scores.ts';

const SEEDS = [1, 2, 3];
const DOMAINS = ['office', 'coding'] as const;
const SPLIT = {
  office: {
    ...HARNESSES.office,
    holdOut: [
      { prompt: 'codex', subagents: 'agent' },
      { prompt: 'hermes', subagents: 'delegate' },
      { prompt: 'claude-code', subagents: 'delegate' },
    ],
  },
  coding: {
    ...HARNESSES.coding,
    holdOut: [
      { prompt: 'codex', tools: 'hermes' },
      { prompt: 'hermes', tools: 'claude-code' },
      { prompt: 'claude-code', tools: 'openclaw' },
    ],
  },
};

/** The first combination that may be trained on, and those held out. */
function onlyOne(domain: (typeof DOMAINS)[number]) {
  const { training, heldOut } = createHarnessPool({ ...SPLIT[domain], seed: 0 });
  return { from: [...training.slice(0, 1), ...heldOut] };
}

export async function ablateHarnesses(runtime: Runtime, out: string): Promise<string[][]> {
  const { model, sft, domains, rollouts, rl } = await miniRecipe(
    { ...MINI, demonstrations: { ...MINI.demonstrations, general: 0, judge: 0 } },
    SPLIT,
  );
  const run = async (name: string, recipe: RecipeInput): Promise<EvalResult[]> => {
    console.error(name);
    return (await runRecipe({ recipe: parseRecipe(recipe), runtime, out: join(out, name) })).evals;
  };
  await run('cold-start', { model, sft, eval: { split: 'none' } });

  const arms = { one: [] as EvalResult[][], redrawn: [] as EvalResult[][] };
  for (const seed of SEEDS) {
    for (const arm of ['one', 'redrawn'] as const) {
      const own = DOMAINS.map((name) => {
        const harness = { ...domains[name].harness, ...(arm === 'one' && onlyOne(name)) };
        return [name, { ...domains[name], harness }];
      });
      const evals = await run(`${arm}-${seed}`, {
        seed,
        model: { ...model, base: join(out, 'cold-start/model') },
        domains: Object.fromEntries(own),
        rollouts,
        rl: { ...rl, efforts: { max: rl.efforts.max } },
        eval: { samples: 1, greedy: false },
        export: false,
      });
      arms[arm].push(evals);
    }
  }

  const columns = DOMAINS.flatMap((domain) =>
    (['training', 'held-out'] as const).map((harnesses) => ({ domain, harnesses })),
  );
  const row = (name: string, runs: EvalResult[][], model: string) => [
    name,
    ...columns.map((column) => scoreAndRange(averaged(runs, { ...column, model }))),
  ];
  return [
    ['', ...columns.map(({ domain, harnesses }) => `${domain}, ${harnesses}`)],
    row('cold start', arms.redrawn, 'base'),
    row('one harness', arms.one, 'expert'),
    row('redrawn', arms.redrawn, 'expert'),
  ];
}
