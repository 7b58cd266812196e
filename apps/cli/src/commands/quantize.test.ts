import { expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../testing/workspace.ts';

test('a run under model.qat has no gap between sampler and trainer, and exports what it trained', async () => {
  const workspace = await createWorkspace();
  onTestFinished(workspace.remove);
  const set = '--set model.qat.scaleRule=floor --set model.qat.activations=true --set eval.split=none';
  expect((await workspace.json(`run recipe.json --out run ${set}`)).maxLogprobGap).toBe(0);
  const score = (model) => workspace.json(`score --tokens 1,2,3,4 --model ${model}`);
  expect(await score('run/model')).toEqual(await score('run'));

  const { code, stdout } = await workspace.cli('quantize --model run --out again');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^model.layers.0.mlp.down_proj.weight +1\d.\d\d% .*scale rule floor/ms);
  expect(await workspace.weightsOf('again')).toBe(await workspace.weightsOf('run/model'));
});
