import { readFile, writeFile } from 'node:fs/promises';
import { jsonLines } from '@temperkit/core';
import { afterAll, expect, it } from 'vitest';
import { createWorkspace } from './testing/workspace.ts';

const { cli, json, path, remove } = await createWorkspace();
afterAll(remove);

const scoresOf = async (flags) => (await json(`score --tokens 1,2,3,4,5,6,7,8 ${flags}`)).logprobs;
const gap = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

it('runs SFT, DPO, RL and distillation over a 4-bit base, and exports the model that it trained', async () => {
  await writeFile(
    path('pairs.jsonl'),
    jsonLines([1, 2, 3, 4].map((n) => ({ prompt: `${n}+1`, chosen: `${n + 1}`, rejected: '0' }))),
  );
  const settings = '--set model.quantize=int4 --set model.lora.rank=4 --set dpo.data=pairs.jsonl';
  const summary = await json(`run recipe.json --out run ${settings}`);
  expect(summary.stages.filter(({ trainedTokens }) => trainedTokens === 0)).toEqual([]);
  expect([summary.maxLogprobGap, summary.comparedTokens > 0]).toEqual([0, true]);
  expect(JSON.parse(await readFile(path('run/model/quantized-base.json'), 'utf8'))).toMatchObject({
    base: 'base',
    quantize: 'int4',
  });

  const flags = ['run', 'run/model', 'run --checkpoint base', 'base --quantize int4', 'base'];
  const [run, exported, start, quantized, plain] = await Promise.all(
    flags.map((model) => scoresOf(`--model ${model}`)),
  );
  expect(start).toEqual(quantized);
  expect(gap(exported, run)).toBeLessThan(gap(plain, quantized) / 4);

  const changed = await cli(`run recipe.json --out run ${settings} --set model.quantize=int8`);
  expect([changed.code, changed.stderr]).toEqual([2, expect.stringContaining('model.quantize')]);
});

it('asks for adapters over a quantised base', async () => {
  const { code, stderr } = await cli('run recipe.json --dry-run --set model.quantize=int8');
  expect([code, stderr]).toEqual([2, expect.stringContaining('Add model.lora')]);
});
