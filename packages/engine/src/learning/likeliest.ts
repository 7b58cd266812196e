import { at, type Likeliest, type LikeliestRequest } from '@temperkit/core';
import { asText } from '../models/architecture.ts';
import { Tape } from '../tape.ts';
import { type Scorer, throughHead } from './head.ts';
import { microBatches, type Scored } from './micro-batches.ts';

type Cut = Pick<LikeliestRequest, 'count' | 'minProbability'>;

/** `shift` is what turns a logit over the temperature into a log-probability. */
function topOf(logits: Float32Array, temperature: number, shift: number, { count, minProbability }: Cut) {
  const least = (Math.log(minProbability) - shift) * temperature;
  const found: Likeliest['top'][number] = [];
  for (let token = 0; token < logits.length; token++) {
    const logit = logits[token] ?? 0;
    if (logit >= least) found.push({ token, logprob: logit / temperature + shift });
  }
  return found.sort((a, b) => b.logprob - a.logprob).slice(0, count);
}

export function likeliestTokens(scorer: Scorer, sequence: Scored, cut: Cut): Likeliest {
  const { ops, network, architecture } = scorer;
  const { positions, temperature } = sequence;
  const result: Likeliest = { logprobs: new Float32Array(positions.length), top: [] };
  for (const batch of microBatches([sequence], { usual: Infinity, most: Infinity })) {
    const targets = asText(architecture, batch.targets);
    const read = (start: number, logprobs: Float32Array, logits: Float32Array): undefined => {
      result.logprobs.set(logprobs, start);
      for (const [i, logprob] of logprobs.entries()) {
        const row = logits.subarray(i * architecture.vocabularySize, (i + 1) * architecture.vocabularySize);
        const shift = logprob - at(row, at(targets, start + i)) / temperature;
        result.top.push(topOf(row, temperature, shift, cut));
      }
    };
    Tape.with(ops, 'forget', (tape) =>
      throughHead(scorer, network.forward(tape, batch), batch, (start, logprobs, logits) =>
        read(start, logprobs, logits.dataSync<'float32'>()),
      ),
    );
  }
  return result;
}
