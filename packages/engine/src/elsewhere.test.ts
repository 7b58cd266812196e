/** A tiny K3 model on other arithmetic, against the CPU's kernels. `npm run test:tensorflow` chooses which. */
import { describe, expect, onTestFinished, test } from 'vitest';
import { createRuntime } from './runtime.ts';
import { ALL_IDS } from './testing/drafts.ts';
import {
  largestGap,
  localRuntime,
  openTrainable,
  randomTokens,
  relativeGap,
  rowOf,
  slotOf,
} from './testing/fixtures.ts';
import { tinyK3 } from './testing/k3.ts';

const where = process.env.TEMPERKIT_TEST_ON ?? 'wasm';
const ELSEWHERE = { backend: where };
const TOLERANCE = 1e-3;
const PROMPT = randomTokens(0, 6);
const ADVANTAGES = [1, -0.5, -0.5];

const smallK3 = () =>
  tinyK3({
    num_hidden_layers: 3,
    linear_attn_config: { kda_layers: [1, 3], full_attn_layers: [2], num_heads: 2, head_dim: 10, gate_lower_bound: -5 },
  });

const sampleGroup = (model) =>
  Promise.all(ADVANTAGES.map((_, seed) => model.sample({ prompt: PROMPT, maxTokens: 3 + seed, seed })));

const ROWS = {
  SFT: async () => [rowOf(randomTokens(1, 11), 4), rowOf(randomTokens(2, 7), 2)],
  RL: async (model) =>
    (await sampleGroup(model)).map(({ tokens, logprobs }, index) => ({
      ...rowOf([...PROMPT, ...tokens], PROMPT.length),
      objective: {
        kind: 'policy',
        samplerLogprobs: logprobs,
        advantages: tokens.map(() => ADVANTAGES[index]),
        ratioBounds: [0.5, 2],
        logRatioPenalty: 0.01,
      },
    })),
};

async function stepOn(options, opening, rowsOf) {
  const { model, learner } = await openTrainable(opening, localRuntime(options));
  const rows = await rowsOf(model);
  const before = (await learner.accumulate(rows)).flatMap(({ logprobs }) => [...logprobs]);
  const gradients = slotOf(model, 'gradient');
  // With the usual epsilon a first step is the gradient's sign, which rounding decides where the gradient is nearly 0.
  await learner.step({ learningRate: 1e-3, epsilon: 1e-3 });
  const after = (await learner.accumulate(rows)).flatMap(({ logprobs }) => [...logprobs]);
  return { tokens: rows.map(({ tokens }) => tokens), before, gradients, after };
}

describe(`on ${where}`, () => {
  test.each(Object.entries(ROWS))('a step of %s matches native', async (name, rowsOf) => {
    const opening = { base: smallK3() };
    const [expected, actual] = [await stepOn({}, opening, rowsOf), await stepOn(ELSEWHERE, opening, rowsOf)];
    expect(actual.tokens).toEqual(expected.tokens);
    const all = ({ gradients }) => [...gradients.values()].flatMap((values) => [...values]);
    const gaps = {
      before: largestGap(actual.before, expected.before),
      gradient: relativeGap(all(actual), all(expected)),
      after: largestGap(actual.after, expected.after),
    };
    if (process.env.TEMPERKIT_TEST_ON) console.log(name, gaps);
    expect(largestGap(expected.after, expected.before)).toBeGreaterThan(50 * TOLERANCE);
    expect(gaps.gradient).toBeLessThan(TOLERANCE);
    expect(Math.max(gaps.before, gaps.after)).toBeLessThan(TOLERANCE);
  });

  test('in the worker, with MXFP4 experts, sampling matches native and Muon lowers the loss', async () => {
    const runtime = createRuntime(ELSEWHERE);
    onTestFinished(() => runtime.close());
    const opening = { base: smallK3(), qat: true, train: 'full' };
    const [native, model] = [await localRuntime().open(opening), await runtime.open(opening)];
    const [expected, actual] = [await sampleGroup(native), await sampleGroup(model)];
    expect(actual.map(({ tokens }) => tokens)).toEqual(expected.map(({ tokens }) => tokens));
    expect(largestGap(actual[2].logprobs, expected[2].logprobs)).toBeLessThan(TOLERANCE);

    const means = [];
    for (let step = 0; step < 3; step++) {
      const [{ logprobs }] = await model.learner.accumulate([rowOf(randomTokens(1, 9))]);
      means.push(logprobs.reduce((sum, value) => sum + value) / logprobs.length);
      await model.learner.step({ optimizer: 'muon', learningRate: 0.01 });
    }
    expect(means[2]).toBeGreaterThan(means[0] + 0.5);
  });

  test.each(['lk', 'kl', 'hybrid'])("a draft head's step under %s matches native", async (loss) => {
    const base = smallK3();
    const acceptancesOn = async (options) => {
      const { learner } = await localRuntime(options).trainDraft({
        base,
        vocabulary: ALL_IDS.slice(5),
        unroll: 2,
        loss,
      });
      const rows = [rowOf(randomTokens(3, 8), 3)];
      const [before] = await learner.accumulate(rows);
      await learner.step({ learningRate: 3e-3, epsilon: 1e-3 });
      return [before.logprobs, (await learner.accumulate(rows))[0].logprobs];
    };
    const [expected, actual] = [await acceptancesOn({}), await acceptancesOn(ELSEWHERE)];
    expect(largestGap(...expected)).toBeGreaterThan(20 * TOLERANCE);
    expect(largestGap(actual[1], expected[1])).toBeLessThan(TOLERANCE);
  });
});
