import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { readSavedRun } from '@temperkit/trainer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { findCheckpoint } from '../../results/checkpoints.ts';
import { planRun } from '../../run/plan.ts';
import { readRun } from '../../run/read.ts';
import { afterStep, outcomeOf, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, linesOf, type World } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const DRAFT = ['draft.epochs=2', 'draft.vocabulary=9', 'checkpoints.everySteps=3'];
const ALONE = ['sft=', 'rl=', 'mopd=', ...DRAFT];

/** Its "head" is one more table, trained from the start on the rows that it is given. */
function draftingRuntime(hooks = {}) {
  const runtime = createTableRuntime(hooks);
  const [drafts, exports] = [[], []];
  return {
    ...runtime,
    drafts,
    exports,
    trainDraft(options) {
      drafts.push(options);
      return runtime.open({ base: options.base, checkpoint: options.resume, train: 'full' });
    },
    export(options) {
      exports.push(options);
      return runtime.export({ ...options, checkpoint: { location: options.draft } });
    },
  };
}

const samplesIn = async (out) => {
  const [file] = await readdir(join(out, 'samples'));
  return linesOf(join(out, 'samples', file));
};

it("comes last, learns from the final model's own samples, and goes with that model", async () => {
  const runtime = draftingRuntime();
  const { out, summary } = await trial(world, [...DRAFT, 'rl.steps=1', 'mopd.steps=1', 'sft.epochs=2'], { runtime });
  const student = await findCheckpoint(out);
  expect(summary.stages.at(-1)).toMatchObject({ id: 'draft', steps: 8 });
  expect(runtime.drafts).toMatchObject([{ checkpoint: student.checkpoint, steps: 7, stepDecay: 0.8, loss: 'hybrid' }]);
  expect(runtime.drafts[0].vocabulary).toHaveLength(9);
  expect(student).toMatchObject({ name: 'student', draft: runtime.exports[0].draft });
  expect((await readRun(out)).checkpoints.filter(({ name, draft }) => draft || name === 'draft')).toEqual([student]);
  expect((await samplesIn(out)).map(({ spans }) => spans.length)).toEqual(Array(24).fill(2));
  expect(runtime.stillOpen).toEqual({ trainable: 0, frozen: 0 });

  expect(Object.keys((await readSavedRun(out, ['mopd'])).stages).at(-1)).toBe('mopd-sft');
});

it('works alone, and resumes while sampling and while training', async () => {
  const whole = await trial(world, ALONE, { runtime: draftingRuntime() });
  expect(await findCheckpoint(whole.out)).toMatchObject({ name: 'base', draft: expect.stringContaining('draft-8') });

  const out = world.path('interrupted');
  const stops = [(event) => event.type === 'progress' && event.done === 10, afterStep('draft', 4)];
  for (const abortAt of stops) {
    await expect(trial(world, ALONE, { runtime: draftingRuntime(), out, abortAt })).rejects.toThrow('stopped by');
  }
  const runtime = draftingRuntime({ onSample: () => expect.unreachable('the samples are stored') });
  await trial(world, ALONE, { runtime, out });
  expect(await outcomeOf(out)).toEqual(await outcomeOf(whole.out));

  const changed = [...ALONE, 'draft.loss=kl'];
  await expect(trial(world, changed, { runtime, out })).rejects.toThrow('draft.loss was "hybrid" and is now "kl"');
  await trial(world, changed, { runtime, out, redo: 'draft' });
  await expect(trial(world, ['rl=', 'mopd=', ...changed.slice(3)], { runtime, out })).rejects.toThrow('--redo draft');
});

it('takes its prompts from draft.data or from SFT, and never those that are held out', async () => {
  const promptsUnder = async (...set) => {
    const plan = await planRun({
      recipe: world.recipe(...set, 'draft.batchSize=2', 'draft.epochs=1'),
      runtime: draftingRuntime(),
    });
    return plan.stages.at(-1).steps;
  };
  const data = `draft.data=${world.path('train.jsonl')}`;
  expect(await promptsUnder(...ALONE, data, 'domains=')).toBe(24);
  expect(await promptsUnder(...ALONE, data, 'domains.zoo.test=', 'domains.zoo.holdOut.test=0.25')).toBe(18);
  expect(await promptsUnder(...ALONE, 'draft.prompts=5')).toBe(5);
  expect(await promptsUnder('rl=', 'mopd=', 'domains=')).toBe(16);
  expect(() => world.recipe(...ALONE, 'domains=')).toThrow('draft: has no prompts to sample from');
  await expect(trial(world, DRAFT)).rejects.toThrow('The table runtime cannot train a draft');
});

it('trains under the hybrid loss, unless the run began under another', async () => {
  const [runtime, out] = [draftingRuntime(), world.path('begun-under-lk')];
  const begin = trial(world, [...ALONE, 'draft.loss=lk'], { runtime, out, abortAt: afterStep('draft', 1) });
  await expect(begin).rejects.toThrow('stopped by the test');
  await trial(world, ALONE, { runtime, out });
  await trial(world, ALONE, { runtime, out, redo: 'draft' });
  expect(runtime.drafts.map(({ loss }) => loss)).toEqual(['lk', 'lk', 'hybrid']);
});
