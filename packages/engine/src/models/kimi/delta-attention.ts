/** A layer of Kimi Delta Attention: the projections around `ops.delta`. */
import type { Random } from '@temperkit/core';
import type { DeltaInputs, DeltaLayer } from '../../ops/delta-ops.ts';
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import { type Batch, biasName, cachesAt, type ParameterSpec, type Part } from '../architecture.ts';
import type { DeltaConfig, KimiConfig } from './config.ts';
import { allOf, chain, gain, linear, matrix, type Piece } from './pieces.ts';

export type Mixer = (tape: Tape, x: Activation, context: Batch['context'], addend?: Activation) => Activation;

const QKV = ['q', 'k', 'v'];
/** softplus(dt_bias) starts log-uniform between these. */
const [LEAST_STEP, MOST_STEP] = [0.001, 0.1];

const initialBias = (random: Random): number => Math.log(Math.expm1(LEAST_STEP * (MOST_STEP / LEAST_STEP) ** random()));

function vectorSpecs(prefix: string, { name: family }: KimiConfig, delta: DeltaConfig): ParameterSpec[] {
  const { heads, size, taps } = delta;
  const width = heads * size;
  const vector = (name: string, parts: Part[], initial: ParameterSpec['initial']): ParameterSpec => ({
    name,
    role: 'bias',
    columns: 1,
    parts,
    initial,
  });
  // K3's checkpoint pads its 96 rates with zeros to 128, the size of a head.
  const ratesShape = family === 'kimi_k3' ? [Math.max(heads, size)] : [1, 1, heads, 1];
  return [
    vector(
      `${prefix}conv1d`,
      QKV.map((part) => ({ tensor: `${prefix}${part}_conv1d.weight`, rows: width * taps, shape: [width, 1, taps] })),
      (random) => (2 * random() - 1) / Math.sqrt(taps),
    ),
    vector(`${prefix}A_log`, [{ tensor: `${prefix}A_log`, rows: heads, shape: ratesShape, padded: true }], (random) =>
      delta.floor ? 0 : Math.log(1 + 15 * random()),
    ),
    vector(biasName(`${prefix}f_b_proj`), [{ tensor: `${prefix}dt_bias`, rows: width }], initialBias),
    gain(`${prefix}o_norm`, size),
  ];
}

export function deltaAttention(prefix: string, config: KimiConfig, delta: DeltaConfig, index: number): Piece<Mixer> {
  const { hidden, epsilon } = config;
  const { heads, size } = delta;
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
  const output = matrix(`${prefix}o_proj`, hidden, width);
  const specs = [input, ...vectorSpecs(prefix, config, delta), output];

  return {
    ...allOf(forget, gate, { specs, tapeFloats: 6 * width + heads + hidden }),
    build(parameters) {
      const { weight, projection } = parameters;
      const [toQkvb, fromHeads] = [projection(input.name), projection(output.name)];
      const [toForget, toGate] = [forget.build(parameters), gate.build(parameters)];
      const layer: DeltaLayer = {
        ...delta,
        epsilon,
        convolution: weight(`${prefix}conv1d`),
        logRates: weight(`${prefix}A_log`),
        gain: weight(`${prefix}o_norm`),
      };
      return (tape, x, context, addend) => {
        const { ops } = tape;
        const inputs: DeltaInputs = [toQkvb(tape, x), toForget(tape, x), toGate(tape, x)];
        const read =
          'parents' in context
            ? tape.record(ops.delta.attention(inputs, layer, context.parents), ...inputs)
            : tape.constant(ops.delta.cachedAttention(inputs, layer, cachesAt(context, index), context.counts));
        return fromHeads(tape, read, addend);
      };
    },
  };
}
