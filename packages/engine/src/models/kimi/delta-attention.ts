/** A layer of Kimi Delta Attention: the projections around the recurrence. */
import type { ParameterSpec } from '../architecture.ts';
import { tapsSpec } from '../kit/convolution.ts';
import { recurrence } from '../kit/delta.ts';
import { allOf, chain, linear, type Mixer, type Piece, type Place } from '../kit/pieces.ts';
import type { DeltaConfig, KimiConfig } from './config.ts';

const QKV = ['q', 'k', 'v'];

export function deltaAttention(place: Place, config: KimiConfig, delta: DeltaConfig): Piece<Mixer> {
  const [{ prefix }, { hidden }, { heads, size }] = [place, config, delta];
  const width = heads * size;
  const lowRank = (letter: string): ReturnType<typeof chain> =>
    chain(linear(`${prefix}${letter}_a_proj`, size, hidden), linear(`${prefix}${letter}_b_proj`, width, size));
  const forget = lowRank('f');
  const gate = delta.fullRankGate ? linear(`${prefix}g_proj`, width, hidden) : lowRank('g');
  const input: ParameterSpec = {
    name: `${prefix}qkvb_proj`,
    role: 'projection',
    columns: hidden,
    parts: [
      ...QKV.map((part) => ({ tensor: `${prefix}${part}_proj.weight`, rows: width, headRows: size })),
      { tensor: `${prefix}b_proj.weight`, rows: heads },
    ],
  };
  const convolutions = Object.fromEntries(QKV.map((part) => [`${prefix}${part}_conv1d`, width]));
  const core = recurrence(place, {
    ...delta,
    ...config.norm,
    convolution: tapsSpec(`${prefix}conv1d`, convolutions, delta.taps),
    // K3's checkpoint pads its 96 rates with zeros to 128, the size of a head.
    rates: { shape: config.name === 'kimi_k3' ? [Math.max(heads, size)] : [1, 1, heads, 1], padded: true },
    forget: { name: `${prefix}f_b_proj`, rows: width },
    normName: 'o_norm',
  });
  const output = linear(`${prefix}o_proj`, hidden, width);

  return {
    ...allOf(forget, gate, { specs: [input], tapeFloats: 3 * width + heads }, core, output),
    build(parameters) {
      const [toQkvb, toForget] = [parameters.projection(input.name), forget.build(parameters)];
      const [toGate, recur, fromHeads] = [gate.build(parameters), core.build(parameters), output.build(parameters)];
      return (tape, x, pass, addend) =>
        fromHeads(tape, recur(tape, [toQkvb(tape, x), toForget(tape, x), toGate(tape, x)], pass), addend);
    },
  };
}
