import { appendFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { afterStep, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createWorld } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);

it('resumes a format 1 stage whose file reads differently, and notices the next change', async () => {
  const world = await createWorld(scratch);
  const [out, set] = [world.path('run'), ['rl=', 'mopd=', 'sft.epochs=1']];
  const addRow = () => appendFile(world.path('sft.jsonl'), '{"prompt": "q", "completion": "1"}\n');
  await expect(trial(world, set, { out, abortAt: afterStep('sft', 2) })).rejects.toThrow('stopped');
  // As if the reader had skipped this row then. It would make a fifth step.
  await addRow();
  await expect(trial(world, set, { out })).rejects.toThrow(/content of sft\.data has changed/);
  await rm(join(out, 'left-out.json'));
  await expect(trial(world, [...set, 'sft.maxTokens=36'], { out })).rejects.toThrow(/content of sft\.data has changed/);

  const { steps, warnings } = await trial(world, set, { out });
  expect(steps.map(({ step }) => step)).toEqual([3, 4]);
  expect(warnings).toEqual([expect.stringMatching(/began under an earlier version/)]);
  expect((await trial(world, set, { out })).steps).toEqual([]);
  await expect(trial(world, [...set, 'sft.epochs=2'], { out })).rejects.toThrow(/in place of 4/);
  await addRow();
  await expect(trial(world, set, { out })).rejects.toThrow(/content of sft\.data has changed/);
  const redone = await trial(world, set, { out, redo: 'sft' });
  expect([redone.steps.length, redone.warnings]).toEqual([5, []]);
});
