import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { startMockHub } from '@temperkit/hub/testing';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { parseRecipe } from '../recipe/parse.ts';
import { afterStep, outcomeOf, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld } from '../testing/world.ts';
import { cardFactsOf } from './card.ts';
import { evaluate } from './evaluate.ts';
import { readRun } from './read.ts';

const [hub, world] = await Promise.all([startMockHub(), createWorld(scratchFolder(afterAll))]);
const SET = 'hf://datasets/acme/zoo';
const [sft, test] = await Promise.all(['sft', 'test'].map((name) => readFile(world.path(`${name}.jsonl`), 'utf8')));
const LOCAL = ['rl=', 'mopd=', 'eval.split=test', 'eval.samples=1'];
const REMOTE = [...LOCAL, `sft.data=${SET}/train.jsonl`, `domains.zoo.test=${SET}`];
const publish = (files) => hub.publish('datasets/acme/zoo', { 'train.jsonl': sft, 'test.jsonl': test, ...files });

beforeAll(() => {
  for (const [name, value] of Object.entries(hub.env)) vi.stubEnv(name, value);
});
afterAll(() => {
  vi.unstubAllEnvs();
  return hub.close();
});

it('gives each key that takes a data file its own split', () => {
  const domain = { train: SET, validation: SET, test: SET, judge: { name: 'a/b', calibration: SET } };
  const section = { data: SET, validation: SET };
  const recipe = parseRecipe({
    model: 'a/b',
    sft: section,
    dpo: section,
    draft: { data: SET },
    domains: { zoo: domain },
  });
  const [train, validation, test] = ['train', 'validation', 'test'].map((split) => `${SET}?split=${split}`);
  expect(recipe).toMatchObject({
    ...{ sft: { data: [train], validation }, dpo: { data: [train], validation }, draft: { data: [train] } },
    domains: { zoo: { train, validation, test, judge: { calibration: test } } },
  });
  expect(() => world.recipe('sft.data=hf://acme/zoo')).toThrow(
    /sft.data.0: hf:\/\/acme\/zoo is not a data set's address/,
  );
});

it('trains and scores as on the same files, and resumes on its commit after the branch has moved', async () => {
  const [commit, out] = [publish(), world.path('pinned')];
  await expect(trial(world, REMOTE, { out, abortAt: afterStep('sft', 4) })).rejects.toThrow('stopped');
  const half = (text) => text.split('\n').slice(0, 12).join('\n');
  publish({ 'train.jsonl': half(sft), 'test.jsonl': half(test) });
  hub.requests.length = 0;
  const { summary } = await trial(world, REMOTE, { out });
  expect(hub.requests).toEqual([]);
  const [{ names: _, ...resumed }, local] = [await outcomeOf(out), await outcomeOf((await trial(world, LOCAL)).out)];
  expect(local).toMatchObject(resumed);
  const { recipe } = await readRun(out);
  expect(recipe.domains.zoo.test).toBe(`${SET}@${commit}?split=test`);
  expect(cardFactsOf(recipe, summary).datasets).toEqual(['acme/zoo']);

  // The tokenized rows of the old commit are in the folder, under the same file name.
  const redone = await trial(world, REMOTE, { out, redo: 'sft' });
  expect([redone.summary.data[0].rows, redone.summary.evals[0].n]).toEqual([12, 12]);
});

it('never takes the train split for a test, and leaves no run folder', async () => {
  hub.publish('datasets/acme/zoo', { 'train.jsonl': sft });
  const out = world.path('refused');
  await expect(trial(world, REMOTE, { out })).rejects.toThrow('has no split "test". Its splits: train.');
  expect(existsSync(out)).toBe(false);
  const domains = { zoo: { test: SET, verifier: 'number' } };
  await expect(evaluate({ runtime: createTableRuntime(), base: world.path('model'), domains })).rejects.toThrow(
    'no split "test"',
  );
});
