/** Attention Residuals. A sublayer reads a learned mixture of the finished blocks' sums and the running one. */
import { at } from '@temperkit/core';
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { ParameterSpec } from '../architecture.ts';
import { gain, type Piece } from '../kit/pieces.ts';
import type { KimiConfig } from './config.ts';

export type Reader = (tape: Tape, sums: readonly Activation[]) => Activation;

/**
 * Mixes the sums with `${prefix}proj` and `${prefix}norm`, and applies the norm `normName` if there is one.
 * One sum is its own mixture, which is all that there is without Attention Residuals.
 */
export function reader(prefix: string, normName: string | undefined, config: KimiConfig): Piece<Reader> {
  const { hidden, norm, blockSize } = config;
  // It starts at zero, so that the mixture starts as a mean.
  const query: ParameterSpec = {
    name: `${prefix}proj`,
    role: 'bias',
    columns: 1,
    parts: [{ tensor: `${prefix}proj.weight`, rows: hidden, shape: [1, hidden] }],
  };
  const keyGain = gain(`${prefix}norm`, hidden);
  return {
    specs: [...(blockSize ? [query, keyGain] : []), ...(normName ? [gain(normName, hidden)] : [])],
    tapeFloats: hidden,
    build({ weight }) {
      const gains = normName ? weight(normName) : undefined;
      const mix = blockSize && { query: weight(query.name), keyGain: weight(keyGain.name), gain: gains, ...norm };
      return (tape, sums) => {
        if (mix && sums.length > 1) return tape.record(tape.ops.gates.mixResiduals(sums, mix), ...sums);
        const only = at(sums, 0);
        return gains ? tape.record(tape.ops.rmsNorm(only, gains, norm), only) : only;
      };
    },
  };
}
