import { join } from 'node:path';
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
  slotOf,
} from '../testing/fixtures.ts';
import { splitFusedExperts } from '../weights/fused-experts.ts';
import { listTensors } from '../weights/safetensors.ts';
import { TensorSet } from '../weights/tensor-set.ts';

describe.each(['native', 'wasm'] as const)('on %s, against transformers', (backend) => {
  test.each(FAMILIES)('%s gives the same log-probabilities', async (name) => {
    const { tokens, logprobs } = expectedOf(name);
    const model = await localRuntime({ backend }).open({ base: fixture(name) });
    expect(largestGap(await model.score({ tokens }), logprobs)).toBeLessThan(1e-4);
  });

  test.each(FAMILIES)('%s gives the same gradient for every tensor', async (name) => {
    const { tokens } = expectedOf(name);
    const { model, learner } = await openTrainable({ base: fixture(name) }, localRuntime({ backend }));
    await learner.accumulate([rowOf(tokens)]);
    const sums = slotOf(model, 'gradient');
    const specs = model.weights.trainable.parameters.map(({ spec }) => spec);
    const { copied } = new ModelFolder(fixture(name)).architecture;
    const stored = listTensors(join(fixture(name), 'gradients.safetensors')).filter(({ name }) => !copied?.test(name));
    const expected = new TensorSet(splitFusedExperts(stored, specs), name);
    expect(specs.flatMap((spec) => spec.parts).length).toBe(expected.tensors.size);
    for (const spec of specs) {
      const mean = sums.get(spec.name).map((sum) => sum / (tokens.length - 1));
      expect(relativeGap(mean, expected.read(spec)), spec.name).toBeLessThan(1e-4);
    }
  });
});
