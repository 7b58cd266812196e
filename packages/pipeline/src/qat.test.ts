import { afterAll, expect, it } from 'vitest';
import { trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { createTableRuntime } from './testing/table-runtime.ts';
import { createWorld } from './testing/world.ts';

const scratch = scratchFolder(afterAll);

it('opens every stage, teacher, yardstick and evaluation under model.qat, and will not resume under another', async () => {
  const world = await createWorld(scratch);
  const opened = [];
  const runtime = createTableRuntime({ onOpen: (options) => opened.push(options) });
  const { out } = await trial(
    world,
    ['model.qat.scaleRule=floor', 'eval.split=test', 'eval.base=true', 'eval.tasks=2'],
    { runtime },
  );
  expect(new Set(opened.map(({ train, checkpoint }) => String([train, Boolean(checkpoint)]))).size).toBe(4);
  expect(opened.map(({ qat }) => qat)).toEqual(opened.map(() => ({ scaleRule: 'floor' })));
  await expect(trial(world, ['model.qat=true'], { out })).rejects.toThrow('model.qat');
});

it.each([
  ['model.qat.scalerule=floor', 'unknown key. Did you mean "scaleRule"?'],
  ['model.qat.weights=all', /model.qat.weights.*"experts"/],
  ['model.qat=mxfp4', 'expected true, false or settings (found "mxfp4")'],
])('refuses %s', async (setting, message) => {
  const world = await createWorld(scratch);
  expect(() => world.recipe(setting)).toThrow(message);
});
