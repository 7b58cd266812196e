/**
 * Trains mini's cold start alone at many seeds, and fails if any is too weak for RL to build on.
 * `npm run mini:cold-starts -- [--from 0] [--to 19] [--out DIR] [--threads N]`. Run it again to resume.
 */
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createRuntime } from '@temperkit/engine';
import { parseRecipe, runRecipe } from '@temperkit/pipeline';
import { miniRecipe } from '../../apps/cli/src/recipes/mini/recipe.ts';
import { MINI } from '../../apps/cli/src/recipes/mini/sizes.ts';

/** About half of the demonstrations are right. A cold start that has lost a skill scores near 0.1. */
const LEAST_SCORE = 0.35;
const SFT_ALONE = ['rl=', 'mopd=', 'draft=', 'export=false', 'domains.general.judge.calibration='];
const VALIDATED = ['eval.split=validation', 'eval.greedy=false'];

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '0' },
    to: { type: 'string', default: '19' },
    out: { type: 'string', default: 'runs/mini-cold-starts' },
    threads: { type: 'string' },
  },
});
const folder = resolve(process.env.INIT_CWD ?? '.', values.out);
const settings = await miniRecipe(MINI);
const runtime = createRuntime({ threads: values.threads ? Number(values.threads) : undefined });
try {
  for (let seed = Number(values.from); seed <= Number(values.to); seed++) {
    const recipe = parseRecipe(settings, { seed, set: [...SFT_ALONE, ...VALIDATED] });
    const { evals } = await runRecipe({ recipe, runtime, out: join(folder, String(seed)) });
    const isWeak = evals.some(({ score }) => score < LEAST_SCORE);
    const scores = evals.map(({ domain, score }) => `${domain} ${score.toFixed(3)}`);
    console.log(`seed ${seed}: ${scores.join(', ')}${isWeak ? ' (too weak)' : ''}`);
    if (isWeak) process.exitCode = 1;
  }
} finally {
  await runtime.close();
}
