/** What both kinds of server can be asked. */
import { at, deriveSeed, InputError, type Sample, type SampleRequest, type ScoreRequest } from '@temperkit/core';

export const nothingSampled = (stopReason: Sample['stopReason']): Sample => ({
  tokens: [],
  logprobs: [],
  versions: [],
  stopReason,
});

/** Both report log-probabilities at temperature 1, whatever they sampled at. */
export function requireUnitTemperature(temperature = 1): void {
  if (temperature === 1) return;
  throw new InputError(
    `A server scores and trains only at temperature 1, not ${temperature}. Set rollouts.temperature to 1.`,
  );
}

export function requireText({ media = [] }: Pick<ScoreRequest, 'media'>): void {
  if (media.length > 0) throw new InputError('A server is sent only text here. Train on images with the local engine.');
}

export function samplingOf(request: SampleRequest, contextLength: number) {
  const { prompt, maxTokens, seed, temperature = 1, topP = 1, topK, constraint } = request;
  requireText(request);
  if (constraint) throw new InputError('A server cannot sample under a JSON schema here. Leave the schema out.');
  return {
    max_tokens: Math.min(maxTokens, contextLength - prompt.length),
    // A server's draws start again with each request, so a continuation must not have its first part's seed.
    seed: deriveSeed(seed, prompt.length) % 2 ** 31,
    temperature,
    top_p: topP,
    top_k: topK,
  };
}

export function stopReasonOf({ stop, maxTokens }: SampleRequest, tokens: readonly number[]): Sample['stopReason'] {
  if (stop?.includes(tokens.at(-1) ?? -1)) return 'stop';
  return tokens.length < maxTokens ? 'context' : 'length';
}

/** `all` has a log-probability for each token after the first. */
export function scoresAt({ positions }: ScoreRequest, all: readonly number[]): Float32Array {
  return positions ? Float32Array.from(positions, (position) => at(all, position - 1)) : Float32Array.from(all);
}
