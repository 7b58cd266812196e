import { afterAll, expect, it } from 'vitest';
import { planRun } from '../index.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);

it('asks a generator for each split by name', async () => {
  const world = await createWorld(scratch);
  const recipe = world.recipe('domains.code={ environment: kernel, generate: { train: 4, validation: 3 } }');
  await expect(planRun({ recipe, runtime: createTableRuntime() })).rejects.toThrow('2 built-in validation tasks');
});
