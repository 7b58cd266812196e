/** The recurrence of Kimi Delta Attention and Gated DeltaNet, and the layer that the latter makes of it. */
import type { Random } from '@temperkit/core';
import { type DeltaInputs, type DeltaLayer, type DeltaShape, deltaCacheFloats } from '../../ops/delta-ops.ts';
import type { Activation, Norm } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import { biasName, type ParameterSpec, type Part } from '../architecture.ts';
import { tapsSpec } from './convolution.ts';
import { cachesAt } from './over-tokens.ts';
import { allOf, gain, linear, type Mixer, multiply, type Pass, type Piece, type Place, pick } from './pieces.ts';

/** softplus(dt_bias) starts log-uniform between these. */
const [LEAST_STEP, MOST_STEP] = [0.001, 0.1];

export interface RecurrenceOptions extends Omit<DeltaLayer, 'convolution' | 'logRates' | 'gain'> {
  convolution: ParameterSpec;
  /** How the file holds `A_log`. */
  rates?: Pick<Part, 'shape' | 'padded'>;
  /** The projection that `dt_bias` belongs to, and its outputs. */
  forget: { name: string; rows: number };
  normName: string;
}

export type Recurrence = (tape: Tape, inputs: DeltaInputs, pass: Pass) => Activation;

export function recurrence({ prefix, index }: Place, options: RecurrenceOptions): Piece<Recurrence> {
  const { heads, size, floor, convolution, rates, forget } = options;
  const vector = (name: string, part: Part, initial: (random: Random) => number): ParameterSpec => ({
    name,
    role: 'bias',
    columns: 1,
    parts: [part],
    initial,
  });
  const logRates = vector(`${prefix}A_log`, { tensor: `${prefix}A_log`, rows: heads, ...rates }, (random) =>
    floor ? 0 : Math.log(1 + 15 * random()),
  );
  const steps = vector(biasName(forget.name), { tensor: `${prefix}dt_bias`, rows: forget.rows }, (random) =>
    Math.log(Math.expm1(LEAST_STEP * (MOST_STEP / LEAST_STEP) ** random())),
  );
  const gains = gain(prefix + options.normName, size);
  return {
    specs: [convolution, logRates, steps, gains],
    tapeFloats: 3 * heads * size,
    caches: [
      {
        floats: deltaCacheFloats(options),
        headSize: size,
        recurrent: true,
        create: (ops, saved) => ops.delta.createCache(options, saved),
      },
    ],
    build({ weight }) {
      const weights = {
        convolution: weight(convolution.name),
        logRates: weight(logRates.name),
        gain: weight(gains.name),
      };
      const layer: DeltaLayer = { ...options, ...weights };
      return (tape, inputs, { context }) =>
        'parents' in context
          ? tape.record(tape.ops.delta.attention(inputs, layer, context.parents), ...inputs)
          : tape.constant(tape.ops.delta.cachedAttention(inputs, layer, cachesAt(context, index), context.counts));
    },
  };
}

export interface GatedDeltaNetOptions extends DeltaShape {
  hidden: number;
  norm: Norm;
  /** Of queries and keys. Neighbouring heads share one. */
  keyHeads: number;
}

/** A head has one decay for all of its features, and the output's gate is SiLU: the recurrence's sigmoid times the gate. */
export function gatedDeltaNet({ prefix: layer, index }: Place, options: GatedDeltaNetOptions): Piece<Mixer> {
  const { hidden, heads, keyHeads, size, taps } = options;
  const prefix = `${layer}linear_attn.`;
  const [width, channels] = [heads * size, (2 * keyHeads + heads) * size];
  const parts = [
    { tensor: `${prefix}in_proj_qkv.weight`, rows: channels, headRows: size },
    { tensor: `${prefix}in_proj_b.weight`, rows: heads },
  ];
  const input: ParameterSpec = { name: `${prefix}in_proj_qkvb`, role: 'projection', columns: hidden, parts };
  const forget = linear(`${prefix}in_proj_a`, heads, hidden);
  const gate = linear(`${prefix}in_proj_z`, width, hidden);
  const output = linear(`${prefix}out_proj`, hidden, width);
  const blockOf = (part: number, head: number): number =>
    part * keyHeads + (part < 2 ? Math.floor((head * keyHeads) / heads) : head);
  const blocks = new Int32Array(3 * heads).map((_, i) => blockOf(Math.floor(i / heads), i % heads));
  const columns = [...Array.from(blocks, (block) => [block * size, size] as const), [channels, heads] as const];
  const shares = keyHeads < heads;
  const core = recurrence(
    { prefix, index },
    {
      ...{ heads, size, taps, epsilon: options.norm.epsilon, normName: 'norm' },
      convolution: tapsSpec(`${prefix}conv1d`, { [`${prefix}conv1d`]: channels }, taps),
      convolutionBlocks: shares ? blocks : undefined,
      forget: { name: `${prefix}in_proj_a`, rows: heads },
    },
  );
  return {
    ...allOf(
      { specs: [input], tapeFloats: channels + (shares ? 5 : 2) * width + 2 * heads },
      forget,
      gate,
      core,
      output,
    ),
    build(parameters) {
      const [toQkvb, toForget] = [parameters.projection(input.name), forget.build(parameters)];
      const [toGate, recur, fromHeads] = [gate.build(parameters), core.build(parameters), output.build(parameters)];
      return (tape, x, pass, addend) => {
        const [qkvb, decays, opening] = [toQkvb(tape, x), toForget(tape, x), toGate(tape, x)];
        const eachFeature = tape.record(tape.ops.repeatColumns(decays, size), decays);
        const read = recur(tape, [shares ? pick(tape, qkvb, ...columns) : qkvb, eachFeature, opening], pass);
        return fromHeads(tape, multiply(tape, read, opening), addend);
      };
    },
  };
}
