import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { QUANTIZE_FORMATS } from '@temperkit/core';
import { describeCpu } from '@temperkit/native';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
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
import { openOps } from './backends.ts';
import { NativeOps } from './native.ts';

const train = { lora: { rank: 4 } };
const reference = await openOps('wasm');
const meanGap = (a, b) => a.reduce((sum, value, i) => sum + Math.abs(value - b[i]), 0) / a.length;

describe.each(describeCpu().supported)('%s', (isa) => {
  test.each(['int8', 'int4', 'fp4'])(
    '%s holds the very values of its reference, and multiplies as that does',
    (precision) => {
      const native = new NativeOps({ isa, threads: 2 });
      onTestFinished(() => native.close());
      const value = fc.oneof(
        fc.integer({ min: -24, max: 24 }).map((whole) => whole / 8),
        fc.integer().map((whole) => whole / 2 ** 29),
      );
      const property = fc.property(
        fc.array(value, { minLength: 420, maxLength: 420 }),
        fc.constantFrom(7, 35, 70),
        (all, columns) => {
          const [values, rows] = [Float32Array.from(all), all.length / columns];
          const [ours, theirs] = [native, reference].map((ops) => {
            const weight = ops.createWeight({ kind: 'matrix', rows, columns, precision, trainable: false });
            weight.write('master', 0, values);
            const held = ops.embed(weight, Int32Array.from(Array(rows).keys())).output.dataSync();
            return {
              held: held.map((each) => each + 0),
              y: ops.linear(ops.upload(values, rows, columns), weight).output.dataSync(),
            };
          });
          expect(ours.held).toEqual(theirs.held);
          expect(relativeGap(ours.y, theirs.y)).toBeLessThan(1e-5);
        },
      );
      fc.assert(property, { seed: 1, numRuns: 20 });
    },
  );
});

async function trained(base, quantize, runtime = localRuntime()) {
  const { model, learner } = await openTrainable({ base, train, quantize }, runtime);
  await learner.accumulate([rowOf(expectedOf('llama').tokens)]);
  await learner.step({ learningRate: 1e-2 });
  return { model, runtime, checkpoint: await learner.save({ directory: join(scratchDirectory(), 'checkpoint') }) };
}

describe.each(QUANTIZE_FORMATS)('%s', (quantize) => {
  test.each([...FAMILIES, 'kimi-linear'])(
    "%s's sampler and trainer agree bit for bit, after a step",
    async (family) => {
      const { model } = await trained(fixture(family), quantize);
      const prompt = expectedOf(family).tokens.slice(0, 5);
      const sample = await model.sample({ prompt, maxTokens: 8, seed: 0, temperature: 1 });
      expect([...(await model.score({ tokens: [...prompt, ...sample.tokens] }))].slice(4)).toEqual([
        ...sample.logprobs,
      ]);
    },
  );

  test.each(['llama-bias', 'qwen3-moe'])(
    "%s's adapters get the gradients that f32 gives over the same weights",
    async (family) => {
      const [base, runtime, directory] = [fixture(family), localRuntime(), join(scratchDirectory(), 'plain')];
      await runtime.export({ base, quantize, directory });
      const gradientsOf = async (options) => {
        const { model, learner } = await openTrainable({ ...options, train }, runtime);
        await learner.accumulate([rowOf(expectedOf(family).tokens)]);
        return [...slotOf(model, 'gradient').values()].flatMap((values) => [...values]);
      };
      const [ours, exact] = [await gradientsOf({ base, quantize }), await gradientsOf({ base: directory })];
      const squares = (values) => values.reduce((sum, value) => sum + value * value, 0);
      expect(Math.sqrt(squares(ours.map((value, i) => value - exact[i])) / squares(exact))).toBeLessThan(0.15);
    },
  );

  test('a checkpoint opens over the base that it was trained on, and its export scores as it does', async () => {
    const [base, { tokens }, directory] = [fixture('llama'), expectedOf('llama'), join(scratchDirectory(), 'export')];
    const { model, runtime, checkpoint } = await trained(base, quantize);
    const scores = await model.score({ tokens });
    expect(await (await runtime.open({ base, checkpoint })).score({ tokens })).toEqual(scores);
    await runtime.export({ base, checkpoint, directory });
    expect(meanGap(await (await runtime.open({ base: directory })).score({ tokens }), scores)).toBeLessThan(0.06);
    const { fingerprint } = await runtime.describe(base);
    expect(JSON.parse(readFileSync(join(directory, 'quantized-base.json'), 'utf8'))).toMatchObject({
      base: 'llama',
      fingerprint,
      quantize,
    });
  });
});

test('int8 is close to transformers and int4 further, and a plain model does not share their weights', async () => {
  const [base, { tokens, logprobs }, runtime] = [fixture('llama'), expectedOf('llama'), localRuntime()];
  const scores = [];
  for (const quantize of ['int8', 'int4', undefined])
    scores.push(await (await runtime.open({ base, quantize })).score({ tokens }));
  expect(meanGap(scores[0], logprobs)).toBeLessThan(0.1);
  expect(meanGap(scores[1], logprobs)).toBeGreaterThan(3 * meanGap(scores[0], logprobs));
  expect(largestGap(scores[2], logprobs)).toBeLessThan(1e-4);
});

test('what cannot be done is refused by name', async () => {
  const base = fixture('llama');
  const { runtime, checkpoint } = await trained(base, 'int4');
  await expect(runtime.open({ base, checkpoint, quantize: 'int8' })).rejects.toThrow('was trained over a base in int4');
  await expect(runtime.open({ base, train: 'full', quantize: 'int8' })).rejects.toThrow('only LoRA can train');
  await expect(runtime.open({ base, quantize: 'q8' })).rejects.toThrow(/quantize.*int8/);
});
