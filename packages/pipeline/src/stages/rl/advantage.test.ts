import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ADVANTAGE_RULES } from '@temperkit/rl';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createWorld, linesOf, type World } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

const RL = ['mopd=', 'rl.efforts=', 'rl.steps=1'];
async function groupsUnder(advantage) {
  const { out } = await trial(world, [...RL, `rl.advantage=${advantage}`]);
  const groups = await linesOf(join(out, 'trajectories/rl-zoo.jsonl'));
  return groups.map(({ attempts }) => ({
    rewards: attempts.map(({ reward }) => reward),
    advantages: attempts.map(({ advantage }) => advantage),
  }));
}
async function ruleFile(source) {
  const file = world.path(`${randomUUID()}.ts`);
  await writeFile(file, source);
  return file;
}

it.each(['mean', 'grpo', 'rloo'])('trains on the advantages of %s', async (name) => {
  const groups = await groupsUnder(name);
  expect(groups.some(({ advantages }) => advantages.some(Boolean))).toBe(true);
  for (const { rewards, advantages } of groups) expect(advantages).toEqual(ADVANTAGE_RULES[name](rewards));
});

it("trains on those of a user's file", async () => {
  const groups = await groupsUnder(
    await ruleFile('export default (rewards: number[]) => rewards.map((r) => 3 * r - 1);'),
  );
  for (const { rewards, advantages } of groups) expect(advantages).toEqual(rewards.map((r) => 3 * r - 1));
});

it.each([
  ['export default () => [1];', /returned \[ 1 \] for the rewards .* of task/],
  ['export default (rewards) => rewards.map(() => 0 / 0);', /returned \[ NaN/],
  ['export default () => { throw new Error("oops"); };', /on task .* failed: oops/],
  ['export const rule = 1;', /exports no advantage rule/],
])('names the file whose rule is %s', async (source, message) => {
  await expect(groupsUnder(await ruleFile(source))).rejects.toThrow(message);
});

it('names the nearest rule, and takes mean for the default on a resume', async () => {
  expect(() => world.recipe('rl.advantage=gpro')).toThrow('Did you mean "grpo"?');
  const { out } = await trial(world, RL);
  expect((await trial(world, [...RL, 'rl.advantage=mean'], { out })).steps).toEqual([]);
  await expect(trial(world, [...RL, 'rl.advantage=grpo'], { out })).rejects.toThrow(
    'rl.advantage was not set and is now "grpo"',
  );
});
