import { afterAll, beforeAll, expect, it } from 'vitest';
import { evaluate, findCheckpoint, readRun } from '../index.ts';
import { loaded, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
const ONE_FILE = ['domains.zoo.validation=', 'domains.zoo.test=', 'domains.zoo.holdOut={validation: 0.25, test: 0.25}'];
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const inputsOf = (...set: string[]) => loaded(world.recipe(...ONE_FILE, ...set));

async function partsOf(column: 'story' | 'prompt', ...set: string[]): Promise<unknown[][]> {
  const [domain] = (await inputsOf(...set)).inputs.domains;
  return [domain?.train, domain?.validation, domain?.test].map((part) =>
    (part?.tasks ?? []).map((task) => (column === 'story' ? task.metadata?.story : task.messages[0]?.content)).sort(),
  );
}

it("holds out whole clusters, whatever the file's order or the run's seed", async () => {
  const parts = await partsOf('story');
  expect(parts.map((part) => part.length)).toEqual([12, 6, 6]);
  expect(parts.map((part) => new Set(part).size)).toEqual([6, 3, 3]);
  expect(new Set(parts.flat()).size).toBe(12);
  await writeLines(world.path('reversed.jsonl'), (await linesOf(world.path('train.jsonl'))).reverse());
  expect(await partsOf('story', 'seed=1', `domains.zoo.train=${world.path('reversed.jsonl')}`)).toEqual(parts);
  expect(await partsOf('story', 'domains.zoo.holdOut.seed=1')).not.toEqual(parts);
});

it('keeps the copies of a prompt together', async () => {
  const rows = await linesOf(world.path('train.jsonl'));
  await writeLines(world.path('twice.jsonl'), [...rows, ...rows]);
  const parts = await partsOf('prompt', 'domains.zoo.cluster=', `domains.zoo.train=${world.path('twice.jsonl')}`);
  expect(parts.map((part) => new Set(part).size)).toEqual([12, 6, 6]);
});

it('keeps held-out prompts from SFT, even in a run that reads no other task', async () => {
  const sameFile = `sft.data=${world.path('train.jsonl')}`;
  const { sft, warnings } = await inputsOf(sameFile);
  expect(sft.spans).toHaveLength(12);
  // That is what the recipe asks for, so it is no warning.
  expect(warnings).toEqual([{ message: expect.stringMatching(/only 3 clusters/) }]);
  expect((await inputsOf(sameFile, 'rl=', 'mopd=', 'eval.split=none')).sft.spans).toEqual(sft.spans);
});

it('evaluates a run on its held-out tasks, then and later', async () => {
  const { out, summary } = await trial(world, [...ONE_FILE, 'mopd=', 'rl=', 'eval.split=test']);
  expect(summary.evals.map(({ n }) => n)).toEqual([6, 6]);
  const { domains } = (await readRun(out)).recipe;
  const again = await evaluate({
    ...(await findCheckpoint(out)),
    runtime: createTableRuntime(),
    domains,
    maxTokens: 24,
  });
  expect(again).toEqual(summary.evals);
});

it('refuses a file that is too small to divide', async () => {
  await writeLines(world.path('few.jsonl'), (await linesOf(world.path('train.jsonl'))).slice(0, 4));
  await expect(inputsOf(`domains.zoo.train=${world.path('few.jsonl')}`)).rejects.toThrow(
    /only 2 different values of "story"/,
  );
});
