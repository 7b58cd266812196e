import { at, type Model } from '@temperkit/core';

export const tokensFrom = (seed: number, length: number, vocabulary: number): number[] =>
  Array.from({ length }, (_, index) => (seed * 7919 + index * index * 31 + index) % vocabulary);

/** The largest gap between the sampler's log-probabilities and the trainer's, over one batch of samples. */
export async function samplerGap(model: Model, prompts: readonly number[][], maxTokens: number): Promise<number> {
  const samples = await Promise.all(
    prompts.map((prompt, seed) => model.sample({ prompt, seed, maxTokens, topP: 0.95 })),
  );
  const gaps = await Promise.all(
    samples.map(async ({ tokens, logprobs }, index) => {
      const scores = (await model.score({ tokens: [...at(prompts, index), ...tokens] })).slice(-tokens.length);
      return logprobs.map((logprob, place) => Math.abs(logprob - at(scores, place)));
    }),
  );
  return Math.max(...gaps.flat());
}
