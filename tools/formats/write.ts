/** `npx tsx tools/formats/write.ts NAME`: keeps what this version stores as fixtures/NAME, for every later one to open. */
import { existsSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createRuntime } from '@temperkit/engine';
import { loadRecipe, runRecipe } from '@temperkit/pipeline';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { FIXTURES, PLACEHOLDER, relocate, scoresOf } from './fixture.ts';

const target = join(FIXTURES, process.argv[2] ?? '');
if (existsSync(target) || !process.argv[2]) throw new Error('Name a new fixture. An old one is never written again.');

const { path, remove } = await createWorkspace();
const runtime = createRuntime();
const run = async (out: string, set: string[], more: Partial<Parameters<typeof runRecipe>[0]> = {}) =>
  runRecipe({ recipe: await loadRecipe(path('recipe.json'), { set }), runtime, out: path(out), ...more });

await run('finished', ['model.qat=true', 'rl=', 'mopd=', 'draft={ prompts: 4, vocabulary: 16, unroll: 2 }']);

// In the middle of a stage, with the optimiser's state and paused attempts.
const stop = new AbortController();
await run('stopped', ['model.lora={ rank: 2 }', 'rollouts.lambda=0.5'], {
  signal: stop.signal,
  onEvent: (event) => event.type === 'step' && event.stage === 'rl-sums-low' && event.step === 2 && stop.abort(),
}).catch((error: unknown) => {
  if (!stop.signal.aborted) throw error;
});

writeFileSync(path('expected.json'), `${JSON.stringify(await scoresOf(runtime, path()))}\n`);
await runtime.close();
for (const name of ['finished', 'stopped']) await rm(path(name, 'tensorboard'), { recursive: true });
relocate(path(), target, path(), PLACEHOLDER);
await remove();
