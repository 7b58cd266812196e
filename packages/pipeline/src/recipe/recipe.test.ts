import { writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { InputError } from '@temperkit/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { expertChain } from '../stages/rl/efforts.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createWorld, type World } from '../testing/world.ts';
import { loadRecipe } from './load.ts';
import { parseRecipe } from './parse.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

async function load(name: string, content: string | Buffer, set?: string[]) {
  await writeFile(world.path(name), content);
  return loadRecipe(world.path(name), { set });
}

const YAML = 'model: ./model\nsft:\n  data: sft.jsonl\n  learningRate: 1e-4\n';

describe('loading', () => {
  it('reads the same recipe from every kind of file, with paths relative to it', async () => {
    const object = { model: './model', sft: { data: 'sft.jsonl', learningRate: 1e-4 } };
    const json = JSON.stringify(object, null, '\t');
    const expected = await load('a.yaml', YAML);
    expect(expected.sft).toMatchObject({ data: [world.path('sft.jsonl')], learningRate: 1e-4 });
    expect(expected.model.base).toBe(world.path('model'));
    expect(await load('a.json', json)).toEqual(expected);
    expect(await load('a.ts', `const recipe: object = ${json};\nexport default recipe;`)).toEqual(expected);
    expect(await load('b.ts', `export default async () => (${json});`)).toEqual(expected);
    expect(await load('windows.yaml', `\ufeff${YAML.replaceAll('\n', '\r\n')}`)).toEqual(expected);
    expect(await load('utf16.yaml', Buffer.from(`\ufeff${YAML}`, 'utf16le'))).toEqual(expected);
  });

  it("lends temperkit's packages to a project that has not installed them", async () => {
    const source = `import { checkNumber } from '@temperkit/environments';
      import { defineRecipe } from '@temperkit/pipeline';
      export default defineRecipe({ model: './model', sft: { data: 'sft.jsonl' }, seed: Number(checkNumber('$5', 5)) });`;
    expect((await load('imports.ts', source)).seed).toBe(1);
  });

  it('reads a resolved recipe back unchanged', () => {
    const recipe = world.recipe('runtime.memory=1.5GiB', 'domains.zoo.map=prompt=prompt');
    expect(recipe.runtime.memory).toBe(1.5 * 2 ** 30);
    expect(parseRecipe(JSON.parse(JSON.stringify(recipe)))).toEqual(recipe);
  });

  it('leaves a hub name alone', () => {
    expect(world.recipe('model.base=owner/name').model.base).toBe('owner/name');
  });

  it.each([
    ['a misspelt key', `${YAML}  learning_rat: 1`, /r\.yaml line 5: sft\.learning_rat: .*Did you mean "learningRate"/],
    ['an unknown key', `${YAML}zebra: 1`, /line 5: zebra: unknown key\. The keys here are: .*rollouts/],
    ['a wrong type', `${YAML}  epochs: two`, /line 5: sft\.epochs: expected number \(found "two"\)/],
    ['a missing key', 'model: ./model\nsft:\n  epochs: 2', /line 2: sft\.data: this key is required/],
    [
      'a missing file',
      'model: ./model\nsft:\n  data:\n    - sft.jsonl\n    - no.csv',
      /line 5: .*no\.csv does not exist/,
    ],
    ['an empty section', `${YAML}rl:`, /line 5: rl: is empty/],
    ['a repeated key', `${YAML}model: x`, /line 5: .*unique/],
    ['a tab for indentation', 'sft:\n\tdata: x', /line 2: Tabs/],
    ['a bad column map', `${YAML}  map: { promt: Q }`, /line 5: sft\.map: .*"promt"/],
    ['an empty file', '', /r\.yaml: a recipe is a mapping/],
    ['no stage', 'model: ./model', /nothing to train/],
  ])('names the place of %s', async (_, text, message) => {
    await expect(load('r.yaml', text)).rejects.toSatisfy(InputError.is);
    await expect(load('r.yaml', text)).rejects.toThrow(message);
  });

  it('names a TypeScript recipe that cannot give one', async () => {
    await expect(load('c.ts', 'export const a = 1;')).rejects.toThrow(/c\.ts has no default export/);
    await expect(load('d.ts', 'export default {')).rejects.toThrow(/d\.ts could not be loaded/);
    await expect(load('e.ts', 'export default () => { throw new Error("no"); }')).rejects.toThrow(/e\.ts: no$/);
    await expect(loadRecipe(world.path('none.yaml'))).rejects.toThrow(/no such recipe file/);
  });
});

describe('--set', () => {
  it('types its values, makes sections, and removes keys', () => {
    const recipe = world.recipe(
      'rollouts.lambda=0.75',
      'model.lora.rank=4',
      'rl.betas=[0.8, 0.9]',
      'mopd=',
      'no.such=',
    );
    expect(recipe).toMatchObject({
      rollouts: { lambda: 0.75 },
      model: { lora: { rank: 4 } },
      rl: { betas: [0.8, 0.9] },
    });
    expect(recipe.mopd).toBeUndefined();
  });

  it('takes a path from the working directory', () => {
    const file = world.path('test.jsonl');
    expect(world.recipe(`domains.zoo.train=${relative('.', file)}`).domains.zoo?.train).toBe(file);
  });

  it('is blamed for its own mistakes', async () => {
    await expect(load('a.yaml', YAML, ['rollouts.lamda=1'])).rejects.toThrow(/^--set rollouts\.lamda=1: .*"lambda"/);
    expect(() => world.recipe('seed')).toThrow(/expected key=value/);
    expect(() => world.recipe('__proto__.polluted=1')).toThrow(InputError);
    expect({}).not.toHaveProperty('polluted');
  });
});

describe('senseless settings', () => {
  it.each([
    [['rollouts.topP=0.75'], /rollouts\.topP: training needs 1/],
    [['rollouts.temperature=0'], /rollouts\.temperature/],
    [['rollouts.lambda=0'], /rollouts\.lambda/],
    [['rollouts.groupSize=1'], /needs 2 or more/],
    [['rl.ratioBounds=[1.2, 2]'], /rl\.ratioBounds\.0/],
    [['rl.efforts.low.multiplier=4'], /looser limit/],
    [['domains.zoo.multipliers.low=4'], /domains\.zoo\.multipliers\.low: .*looser limit/],
    [['rl.efforts.low.startMultiplier=0.1'], /at least the target/],
    [['rl.efforts={}'], /name at least one/],
    [['rl='], /mopd: has no teacher/],
    [['mopd.teacher=a/b'], /the RL experts are the teachers/],
    [['domains.zoo.train='], /rl needs tasks/],
    [['domains.zoo.verifier='], /nothing grades its tasks/],
    [['domains.zoo.verifier=regex'], /needs a pattern/],
    [['domains.zoo.verifier=regex', 'domains.zoo.pattern=(a'], /Invalid regular expression/],
    [['domains={"../up": {}}'], /not a usable name/],
    [['domains.zoo.holdOut.test=0.1'], /holdOut\.test: the domain has a test file/],
    [['domains.zoo.holdOut={}'], /give a share/],
    [['domains.zoo.holdOut={validation: 0.5, test: 0.5}'], /nothing to train on/],
    [['runtime.memory=8'], /such as 8GB/],
  ])('%j is refused', (set, message) => {
    expect(() => world.recipe(...set)).toThrow(message);
  });
});

it("anneals each expert from the previous one's target", () => {
  const recipe = world.recipe('rl.efforts.max.multiplier=null', 'rl.efforts.high={multiplier: 2, steps: 9}');
  expect(expertChain(recipe.rl, recipe.domains.zoo)).toMatchObject([
    { effort: 'max', steps: 4, multiplier: undefined },
    { effort: 'high', steps: 9, multiplier: { start: 3, target: 2 } },
    { effort: 'low', steps: 4, multiplier: { start: 2, target: 0.7 } },
  ]);
  const loose = world.recipe('rl.efforts.max.multiplier=null', 'rl.efforts.low.multiplier=5');
  expect(expertChain(loose.rl, loose.domains.zoo)[1]?.multiplier).toEqual({ start: 5, target: 5 });
});
