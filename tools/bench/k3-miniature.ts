/** A miniature of Kimi K3 against a dense Llama of its width, depth and active size, on short episodes. */
import { join } from 'node:path';
import { at, createRandom, type Model, randomInt } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { miniature } from '../mini/miniature.ts';
import { type BenchContext, type Comparison, median, type Result } from './comparison.ts';

const [PROMPTS, ATTEMPTS, PROMPT_TOKENS, NEW_TOKENS] = [16, 8, 40, 80];
const WARM_UP_ROUNDS = 2;
const SHARED = { vocab_size: 320, hidden_size: 96, num_hidden_layers: 4, num_attention_heads: 4 };

const MINIATURE = miniature({ vocab_size: SHARED.vocab_size });
const DENSE = { model_type: 'llama', ...SHARED, intermediate_size: 320 };

/** Tokens per second: sampled, and then trained on, a group's prompt counted once. */
async function rlStep(model: Model, round: number): Promise<{ sample: number; train: number }> {
  const { learner } = model;
  if (!learner) throw new Error('the model was not opened for training');
  const random = createRandom(round);
  const prompts = Array.from({ length: PROMPTS }, () =>
    Array.from({ length: PROMPT_TOKENS }, () => randomInt(random, 0, SHARED.vocab_size - 1)),
  ).flatMap((prompt): number[][] => Array(ATTEMPTS).fill(prompt));
  const start = performance.now();
  const samples = await Promise.all(
    prompts.map((prompt, seed) => model.sample({ prompt, seed, maxTokens: NEW_TOKENS })),
  );
  const sampled = performance.now();
  await learner.accumulate(
    samples.map(({ tokens }, index) => ({
      tokens: [...at(prompts, index), ...tokens],
      mask: [...Array(PROMPT_TOKENS).fill(0), ...Array(NEW_TOKENS).fill(1)],
      temperature: 1,
      objective: { kind: 'weights', weights: Array(NEW_TOKENS).fill(index % 2 ? 1 : -1) },
    })),
  );
  await learner.step();
  const tokens = prompts.length * NEW_TOKENS;
  return {
    sample: (1000 * tokens) / (sampled - start),
    train: (1000 * (tokens + PROMPTS * PROMPT_TOKENS)) / (performance.now() - sampled),
  };
}

async function run({ scratch, threads, repeats }: BenchContext): Promise<Result[]> {
  const runtime = createRuntime({ threads });
  try {
    const sides = await Promise.all(
      [MINIATURE, DENSE].map(async (config) => {
        const base = join(scratch, `miniature-${config.model_type}`);
        await writeRandomModel(base, config, { seed: 0 });
        return {
          model: await runtime.open({ base, train: 'full' }),
          rates: [] as Awaited<ReturnType<typeof rlStep>>[],
        };
      }),
    );
    for (let round = 0; round < WARM_UP_ROUNDS + repeats; round++) {
      for (const { model, rates } of sides) rates.push(await rlStep(model, round));
    }
    return (['sample', 'train'] as const).map((phase) => {
      const rateOf = (side: number): number =>
        median(
          at(sides, side)
            .rates.slice(WARM_UP_ROUNDS)
            .map((rates) => rates[phase]),
        );
      const [ours, peer] = [rateOf(0), rateOf(1)];
      return {
        name: `k3-miniature-${phase}`,
        ours,
        peer,
        peerName: 'our dense Llama',
        unit: 'tokens/s',
        ratio: ours / peer,
      };
    });
  } finally {
    await runtime.close();
  }
}

export const k3Miniature: Comparison = { name: 'k3-miniature', run };
