import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

let workspace: Workspace;
const SFT = 'run recipe.json --set rl= --set mopd= --set eval.split=none --set sft.epochs=1 --set runtime.threads=1';
const merging = (...weights) =>
  `${SFT} --out student --set model.lora.rank=2 --set model.merge=${JSON.stringify(weights.map((weight) => ({ model: 'teacher', weight })))}`;

beforeAll(async () => {
  workspace = await createWorkspace();
  await workspace.json(`${SFT} --out teacher`);
  await workspace.json(merging(0.25, 0.75));
});
afterAll(() => workspace.remove());

test('a run starts from the merge, and writes it again once it is deleted', async () => {
  const scoreOf = async (model) => (await workspace.json(`score --model ${model} --tokens 5,6,7`)).logprobs;
  const [teacher, start, base] = await Promise.all(['teacher', 'student --checkpoint base', 'base'].map(scoreOf));
  expect(start[1]).toBeCloseTo(teacher[1], 4);
  expect(start[1]).not.toBeCloseTo(base[1], 3);

  const merged = await workspace.weightsOf('student/base-merged');
  await rm(workspace.path('student', 'base-merged'), { recursive: true });
  await workspace.json(merging(0.25, 0.75));
  expect(await workspace.weightsOf('student/base-merged')).toBe(merged);
});

test('a run that has trained refuses another merge, and keeps its own', async () => {
  const merged = await workspace.weightsOf('student/base-merged');
  const { code, stderr } = await workspace.cli(merging(0.5));
  expect([code, stderr]).toEqual([2, expect.stringContaining('model.base')]);
  expect(await workspace.weightsOf('student/base-merged')).toBe(merged);
});
