import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { afterStep, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createWorld, type World } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

it("takes a finished run's folder as the model, and refuses one that has no export or is the run's own", async () => {
  const [set, out] = [['rl=', 'mopd='], world.path('first')];
  await expect(trial(world, set, { out, abortAt: afterStep('sft', 2) })).rejects.toThrow('stopped');
  expect(() => world.recipe(`model.base=${out}`)).toThrow('is a run that has not exported its final model');
  await trial(world, set, { out });
  expect(world.recipe(`model.base=${out}`).model.base).toBe(join(out, 'model'));
  await expect(trial(world, [...set, `model.base=${out}`], { out, redo: 'sft' })).rejects.toThrow(
    'which this run would replace',
  );
  await trial(world, [...set, 'export=false', 'sft.epochs=1'], { out, redo: 'sft' });
  expect(() => world.recipe(`model.base=${out}`)).toThrow('has not exported');
});
