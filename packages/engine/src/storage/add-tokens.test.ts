import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, localRuntime, openTrainable, randomTokens, rowOf, scratchDirectory } from '../testing/fixtures.ts';

const tokens = randomTokens(0, 30);

async function grown(name: string) {
  const runtime = localRuntime();
  const base = fixture(name);
  const size = (await runtime.describe(base)).vocabularySize;
  const directory = join(scratchDirectory(), 'new');
  const added = [0, 1].map((i) => ({ id: size + i, like: [5] }));
  await runtime.addTokens({ base, directory, tokens: added });
  return { runtime, base, directory, size, added };
}

test.each(['llama', 'llama3', 'qwen2', 'qwen3'])('%s keeps the odds between its old tokens', async (name) => {
  const { runtime, base, directory, size, added } = await grown(name);
  expect((await runtime.describe(directory)).vocabularySize).toBe(size + 2);
  const oddsIn = async (folder: string) => {
    const model = await runtime.open({ base: folder });
    const [one, other] = await Promise.all([3, 7].map((last) => model.score({ tokens: [...tokens, last] })));
    return Number(one.at(-1)) - Number(other.at(-1));
  };
  expect(await oddsIn(directory)).toBeCloseTo(await oddsIn(base), 4);

  const again = join(scratchDirectory(), 'again');
  await runtime.addTokens({ base, directory: again, tokens: added });
  const weightsOf = (folder: string) => readFileSync(join(folder, 'model.safetensors'));
  expect(weightsOf(again).equals(weightsOf(directory))).toBe(true);
});

test('LoRA, which trains no embedding, can teach new tokens that are like the same old one', async () => {
  const { directory, size } = await grown('llama');
  const { model, learner } = await openTrainable({ base: directory, train: { lora: { rank: 8 } } });
  const lesson = [1, size, size + 1, size + 1, size, 5];
  for (let step = 0; step < 80; step++) {
    await learner.accumulate([rowOf(lesson)]);
    await learner.step({ learningRate: 1e-2 });
  }
  const { tokens: written } = await model.sample({ prompt: [1], maxTokens: 5, seed: 0, temperature: 0 });
  expect(written).toEqual(lesson.slice(1));
});

test('refuses to start a token near one that the model lacks', async () => {
  const options = { base: fixture('llama'), directory: join(scratchDirectory(), 'new') };
  await expect(localRuntime().addTokens({ ...options, tokens: [{ id: 9000, like: [8000] }] })).rejects.toThrow(
    '"like" names token 8000',
  );
});
