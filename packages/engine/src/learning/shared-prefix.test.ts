import { expect, test, vi } from 'vitest';
import { NativeOps } from '../ops/native.ts';
import { ModelFolder } from '../storage/model-folder.ts';
import { fixture, localRuntime, openTrainable, randomTokens, relativeGap, rowOf, slotOf } from '../testing/fixtures.ts';
import { tapeBytesPerToken } from './passes.ts';

const PREFIXES = [randomTokens(1, 50), randomTokens(2, 55)];
const ROWS = [
  ...PREFIXES.flatMap((prefix) => [3, 4, 5, 6].map((seed) => rowOf([...prefix, ...randomTokens(seed, 30)], 60, 0.8))),
  rowOf(randomTokens(7, 20)),
];

async function learn(name, train, rows, options) {
  const { model, learner } = await openTrainable({ base: fixture(name), train }, localRuntime(options));
  const embed = vi.spyOn(NativeOps.prototype, 'embed');
  const results = await learner.accumulate(rows);
  const tokens = embed.mock.calls.flatMap(([, ids]) => [...ids]).length;
  embed.mockRestore();
  return { results, tokens, gradient: [...slotOf(model, 'gradient').values()].flatMap((values) => [...values]) };
}

test.each([
  ['llama', 'full'],
  ['qwen3', { lora: { rank: 4 } }],
  ['qwen3-moe', 'full'],
  ['gemma3', 'full'],
  ['lfm2', 'full'],
])('%s with %j computes a prefix once for all its micro-batches, to the same result', async (name, train) => {
  const whole = await learn(name, train, ROWS);
  const { architecture } = new ModelFolder(fixture(name));
  const split = await learn(name, train, ROWS, {
    activationBytes: 58 * tapeBytesPerToken(architecture, train.lora).kept,
  });
  expect(split.results).toEqual(whole.results);
  expect(split.tokens).toBe(whole.tokens);
  expect(relativeGap(split.gradient, whole.gradient)).toBeLessThan(1e-5);
});

test('rows that agree go through the head once, and each still adds its gradient', async () => {
  const row = rowOf(randomTokens(1, 20));
  const once = await learn('llama', 'full', [row]);
  const logprobs = vi.spyOn(NativeOps.prototype, 'logprobs');
  const thrice = await learn('llama', 'full', [row, row, row]);
  expect(logprobs.mock.calls.flatMap(([, targets]) => [...targets])).toHaveLength(19);
  logprobs.mockRestore();
  expect(
    relativeGap(
      thrice.gradient,
      once.gradient.map((value) => 3 * value),
    ),
  ).toBeLessThan(1e-5);
});
