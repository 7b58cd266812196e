/** A short convolution between two gates: out(C × convolve(B × x)), where B, C and x are projections of the input. */
import type { Random } from '@temperkit/core';
import type { ParameterSpec } from '../architecture.ts';
import { overTokens } from './over-tokens.ts';
import { allOf, type CacheSpec, linear, type Mixer, multiply, type Piece, type Place, pick } from './pieces.ts';

/** The weights of one or more of the file's depthwise `Conv1d` modules, given with their widths. */
export function tapsSpec(name: string, modules: Record<string, number>, taps: number): ParameterSpec {
  const parts = Object.entries(modules).map(([module, width]) => ({
    tensor: `${module}.weight`,
    rows: width * taps,
    shape: [width, 1, taps],
  }));
  return { name, role: 'bias', columns: 1, parts, initial: (random: Random) => (2 * random() - 1) / Math.sqrt(taps) };
}

export function gatedConvolution(place: Place, { hidden, taps }: Record<'hidden' | 'taps', number>): Piece<Mixer> {
  const prefix = `${place.prefix}conv.`;
  const input = linear(`${prefix}in_proj`, 3 * hidden, hidden, { headRows: hidden });
  const spec = tapsSpec(`${prefix}conv`, { [`${prefix}conv`]: hidden }, taps);
  const output = linear(`${prefix}out_proj`, hidden, hidden);
  const cache: CacheSpec = { floats: hidden, create: (ops, saved) => ops.convolution.createCache(hidden, saved) };
  return {
    ...allOf(input, { specs: [spec], tapeFloats: 6 * hidden, caches: [cache] }, output),
    build(parameters) {
      const [widen, narrow, weights] = [
        input.build(parameters),
        output.build(parameters),
        parameters.weight(spec.name),
      ];
      return (tape, x, { context }, addend) => {
        const { convolution } = tape.ops;
        const all = widen(tape, x);
        const third = (index: number) => pick(tape, all, [index * hidden, hidden]);
        const mixed = overTokens(tape, multiply(tape, third(0), third(2)), context, place.index, {
          overTree: (rows, parents) => convolution.convolve(rows, weights, parents),
          overCaches: (rows, caches, counts) => convolution.cachedConvolve(rows, weights, caches, counts),
        });
        return narrow(tape, multiply(tape, third(1), mixed), addend);
      };
    },
  };
}
