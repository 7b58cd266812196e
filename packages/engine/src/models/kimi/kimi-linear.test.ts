import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ModelFolder } from '../../storage/model-folder.ts';
import {
  expectedOf,
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  relativeGap,
  rowOf,
  slotOf,
} from '../../testing/fixtures.ts';
import { listTensors } from '../../weights/safetensors.ts';
import { TensorSet } from '../../weights/tensor-set.ts';

// The first has the keys of the published config, and the second those that transformers saves.
test.each(['kimi-linear', 'kimi-linear-saved'])(
  "%s gives transformers' log-probabilities, and its gradient for every tensor",
  async (name) => {
    const [base, { tokens, logprobs }] = [fixture(name), expectedOf(name)];
    const { model, learner } = await openTrainable({ base });
    const [trained] = await learner.accumulate([rowOf(tokens)]);
    expect(largestGap(trained.logprobs, logprobs)).toBeLessThan(1e-4);

    const { parameters, aliases } = new ModelFolder(base).architecture;
    const expected = new TensorSet(listTensors(join(base, 'gradients.safetensors')), name, aliases);
    const sums = slotOf(model, 'gradient');
    for (const spec of parameters.filter(({ role }) => role !== 'routing-bias')) {
      const mean = sums.get(spec.name).map((sum) => sum / (tokens.length - 1));
      expect(relativeGap(mean, expected.read(spec)), spec.name).toBeLessThan(1e-4);
    }
  },
);

test('it samples the log-probabilities that it scores, bit for bit', async () => {
  const model = await localRuntime().open({ base: fixture('kimi-linear') });
  const { tokens, logprobs } = await model.sample({ prompt: [1], seed: 1, maxTokens: 50 });
  expect([...(await model.score({ tokens: [1, ...tokens] }))]).toEqual(logprobs);
});
