/** What the tests of the CUDA device share. */
import { at, type OpenOptions } from '@temperkit/core';
import type { LocalRuntime } from '../local-runtime.ts';
import type { RuntimeOptions } from '../options.ts';
import { writeRandomModel } from '../storage/random-model.ts';
import { localRuntime, openTrainable, randomTokens, rowOf, scratchDirectory, VOCABULARY } from './fixtures.ts';

export const onGpu = (options: RuntimeOptions = {}): LocalRuntime => localRuntime({ device: 'cuda', ...options });

export async function randomLlama(config: Record<string, unknown>): Promise<string> {
  const directory = scratchDirectory();
  const sizes = { hidden_size: 32, intermediate_size: 48, num_attention_heads: 2, num_key_value_heads: 1 };
  const rest = { num_hidden_layers: 2, vocab_size: VOCABULARY, max_position_embeddings: 1024, initializer_range: 0.2 };
  await writeRandomModel(directory, { model_type: 'llama', ...sizes, ...rest, ...config }, { seed: 0 });
  return directory;
}

/** After one step, the log-probabilities of samples that share a prefix: as sampled, and as the trainer has them. */
export async function sampleThenTrain(
  runtime: LocalRuntime,
  opening: OpenOptions,
): Promise<Record<'sampled' | 'trained', number[][]>> {
  const { model, learner } = await openTrainable(opening, runtime);
  const shared = randomTokens(1, 19);
  await learner.accumulate([rowOf(shared)]);
  await learner.step({ learningRate: 1e-2 });
  const prompts = [0, 0, 11].map((more) => [...shared, ...randomTokens(2, more)]);
  const samples = await Promise.all(prompts.map((prompt, seed) => model.sample({ prompt, seed, maxTokens: 4 + seed })));
  const trained = await learner.accumulate(
    samples.map(({ tokens }, i) => rowOf([...at(prompts, i), ...tokens], at(prompts, i).length)),
  );
  return { sampled: samples.map(({ logprobs }) => logprobs), trained: trained.map(({ logprobs }) => [...logprobs]) };
}
