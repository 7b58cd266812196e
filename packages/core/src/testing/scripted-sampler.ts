import { at, commonPrefixLength } from '../arrays.ts';
import { TemperkitError } from '../errors.ts';
import type { Sample, SampleRequest, Sampler } from '../model.ts';
import { uniformAt } from '../random.ts';
import { createGate, type Pausable } from './gate.ts';

/** The tokens of each reply in turn, or a function that returns them for a request. */
export type SampleScript = readonly (readonly number[])[] | ((request: SampleRequest) => readonly number[]);

export interface ScriptedSamplerOptions {
  /** A sample stops with `context` once prompt plus output is this long. */
  contextLength?: number;
  /** Awaited after each token, with the number that this sampler has given in all. Abort or pause from here. */
  afterToken?: (count: number) => void | Promise<void>;
}

export interface ScriptedSampler extends Sampler, Pausable {
  /** Every request so far, with its prompt copied. */
  readonly requests: readonly (SampleRequest & { prompt: number[] })[];
  /** The version that new tokens carry. Raise it to act out a training step. */
  version: number;
}

/**
 * A `Sampler` that writes given tokens and keeps the contract: caps, stop tokens, and aborts that can be continued.
 *
 * A reply that runs out counts as stopped. Log-probabilities are made up, from the seed and the position.
 */
export function scriptedSampler(script: SampleScript, options: ScriptedSamplerOptions = {}): ScriptedSampler {
  const { contextLength = Number.POSITIVE_INFINITY, afterToken } = options;
  const gate = createGate();
  const requests: (SampleRequest & { prompt: number[] })[] = [];
  const interrupted: { seed: number; sequence: number[]; rest: readonly number[] }[] = [];
  let replies = 0;
  let given = 0;

  const replyTo = (request: SampleRequest): readonly number[] => {
    const { prompt } = request;
    const index = interrupted.findIndex(
      ({ seed, sequence }) =>
        seed === request.seed &&
        sequence.length === prompt.length &&
        commonPrefixLength(sequence, prompt) === prompt.length,
    );
    if (index >= 0) return at(interrupted.splice(index, 1), 0).rest;
    const reply = typeof script === 'function' ? script(request) : script[replies++];
    if (!reply) throw new TemperkitError(`scriptedSampler: asked for reply ${replies} of ${script.length}.`);
    return reply;
  };

  const sampler: ScriptedSampler = {
    requests,
    version: 0,
    pause: gate.pause,
    resume: gate.resume,
    async sample(request) {
      const { maxTokens, seed, stop = [], signal, onToken } = request;
      const sequence = Array.from(request.prompt);
      requests.push({ ...request, prompt: [...sequence] });
      const reply = replyTo(request);
      const sample: Sample = { tokens: [], logprobs: [], versions: [], stopReason: 'stop' };
      for (const [index, token] of reply.entries()) {
        if (index >= maxTokens) return { ...sample, stopReason: 'length' };
        if (sequence.length >= contextLength) return { ...sample, stopReason: 'context' };
        await gate.pass(signal);
        if (signal?.aborted) {
          interrupted.push({ seed, sequence, rest: reply.slice(index) });
          return { ...sample, stopReason: 'aborted' };
        }
        sample.tokens.push(token);
        sample.logprobs.push(Math.fround(uniformAt(seed, sequence.length) - 1));
        sample.versions.push(sampler.version);
        sequence.push(token);
        onToken?.(token);
        given++;
        await afterToken?.(given);
        if (stop.includes(token)) break;
      }
      return sample;
    },
  };
  return sampler;
}
