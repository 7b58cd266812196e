import { at, type Likeliest, maskedPositions, mediaOf, type Row, type Span, sharedLength, sum } from '@temperkit/core';

/**
 * Rows whose gradient is that of the cross-entropy from the teacher's likeliest tokens, renormalized, at each token that
 * the student sampled. `top` is the teacher's for `teacherView(span)`, at `temperature`.
 *
 * The first row weighs the sampled tokens. Each other ends in a token that the teacher might have put in the place of
 * one, so an engine that shares prefixes runs only its head again.
 */
export function topTokenRows(
  { tokens, media, mask }: Pick<Span, 'tokens' | 'media' | 'mask'>,
  { top, temperature }: { top: Likeliest['top']; temperature: number },
): Row[] {
  const positions = maskedPositions(mask);
  sharedLength('topTokenRows', { tokens, mask });
  sharedLength('topTokenRows', { 'the sampled part of mask': positions, top });
  const weights = new Float32Array(positions.length);
  const others = top.flatMap((choices, i) => {
    const position = at(positions, i);
    const total = sum(choices.map(({ logprob }) => Math.exp(logprob)));
    return choices.flatMap(({ token, logprob }): Row | [] => {
      const weight = Math.exp(logprob) / total;
      if (token === tokens[position]) {
        weights[i] = weight;
        return [];
      }
      return {
        tokens: [...tokens.slice(0, position), token],
        ...mediaOf({ media }, position),
        mask: [...new Array<number>(position).fill(0), 1],
        temperature,
        objective: { kind: 'weights', weights: [weight] },
      };
    });
  });
  return [{ tokens, ...mediaOf({ media }), mask, temperature, objective: { kind: 'weights', weights } }, ...others];
}
