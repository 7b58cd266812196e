import type { Sample, SampleRequest, Sampler } from '@temperkit/core';

/** A sampler may run on for some tokens before it sees an abort. This keeps the first `count`. */
export function headOf({ tokens, logprobs, versions, stopReason }: Sample, count: number): Sample {
  return {
    tokens: tokens.slice(0, count),
    logprobs: logprobs.slice(0, count),
    versions: versions.slice(0, count),
    stopReason,
  };
}

/** Samples with `onToken` called for every token, which a sampler need not do as they come. */
export async function sampleStreaming(sampler: Sampler, request: SampleRequest): Promise<Sample> {
  let streamed = 0;
  const onToken = (token: number): void => {
    streamed++;
    request.onToken?.(token);
  };
  const sample = await sampler.sample({ ...request, onToken });
  for (const token of sample.tokens.slice(streamed)) onToken(token);
  return sample;
}
