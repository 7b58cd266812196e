import { join } from 'node:path';
import { describeCpu } from '@temperkit/native';
import { describe, expect, test } from 'vitest';
import { ModelFolder } from '../storage/model-folder.ts';
import {
  expectedOf,
  FAMILIES,
  fixture,
  largestGap,
  localRuntime,
  openTrainable,
  relativeGap,
  rowOf,
  scratchDirectory,
  slotOf,
} from '../testing/fixtures.ts';

const train = { lora: { rank: 4 } };

describe.runIf(describeCpu().isa.startsWith('avx'))("matmul: 'int16'", () => {
  test.each(FAMILIES)('keeps %s close to transformers, and its sampler equal to its trainer', async (family) => {
    const { tokens, logprobs } = expectedOf(family);
    const base = fixture(family);
    const { model } = await openTrainable({ base, train }, localRuntime({ matmul: 'int16' }));
    const scores = await model.score({ tokens });
    // A delta layer normalises its output, which magnifies rounding wherever a query is nearly orthogonal to the keys.
    const { recurrent } = new ModelFolder(base).architecture;
    expect(largestGap(scores, logprobs)).toBeLessThan(recurrent ? 1e-2 : 3e-3);
    expect(scores).not.toEqual(await (await localRuntime().open({ base })).score({ tokens }));
    const prompt = tokens.slice(0, 5);
    const sample = await model.sample({ prompt, maxTokens: 8, seed: 0, temperature: 1 });
    expect([...(await model.score({ tokens: [...prompt, ...sample.tokens] }))].slice(4)).toEqual([...sample.logprobs]);
  });

  test("gives adapters the gradients of f32 to within bf16's rounding", async () => {
    const gradientsIn = async (matmul) => {
      const { model, learner } = await openTrainable({ base: fixture('llama'), train }, localRuntime({ matmul }));
      await learner.accumulate([rowOf(expectedOf('llama').tokens)]);
      return [...slotOf(model, 'gradient').values()].flatMap((values) => [...values]);
    };
    expect(relativeGap(await gradientsIn('int16'), await gradientsIn('f32'))).toBeLessThan(2 ** -8);
  });

  test.each([['full'], [train]])('a checkpoint of %j gives the bits of the trainer that saved it', async (mode) => {
    const [base, runtime, { tokens }] = [fixture('llama'), localRuntime({ matmul: 'int16' }), expectedOf('llama')];
    const { model, learner } = await openTrainable({ base, train: mode }, runtime);
    await learner.accumulate([rowOf(tokens)]);
    await learner.step({ learningRate: 1e-2 });
    const checkpoint = await learner.save({ directory: join(scratchDirectory(), 'checkpoint') });
    expect(await (await runtime.open({ base, checkpoint })).score({ tokens })).toEqual(await model.score({ tokens }));
  });
});
