/** Grouped-query attention with its projections. */
import type { Attention, Heads, Norm } from '../../ops/ops.ts';
import { attend, keysAndValues } from './over-tokens.ts';
import { allOf, gain, linear, type Mixer, type Piece, type Place, pick } from './pieces.ts';
import type { Rotation } from './rope.ts';

export interface AttentionOptions extends Pick<Attention, 'window' | 'scale'> {
  hidden: number;
  heads: Heads;
  norm: Norm;
  /** Without it, the layer knows no positions. */
  rotation: Rotation | undefined;
  /** Whether each head of the queries and keys is normalised. */
  headNorm?: boolean;
  /** Whether a gate follows each head's query in `q_proj`. Its sigmoid multiplies that head's output. */
  gated?: boolean;
  attentionBias?: boolean;
  /** By default as `attentionBias`. */
  outputBias?: boolean;
  /** Whether the file has one `qkv_proj`. */
  fused?: boolean;
  /** What the file calls these, if not as Llama and Qwen do. */
  names?: typeof NAMES;
}

const NAMES = { output: 'o_proj', queryNorm: 'q_norm', keyNorm: 'k_norm' };

export function attention(place: Place, options: AttentionOptions): Piece<Mixer> {
  const { hidden, heads, window, scale, norm, rotation, gated, attentionBias: bias, names = NAMES } = options;
  const prefix = `${place.prefix}self_attn.`;
  const { size } = heads;
  const [queries, keys] = [heads.queries * size, heads.keys * size];
  const leading = gated ? 2 * queries : queries;
  const modules = { [`${prefix}q_proj`]: leading, [`${prefix}k_proj`]: keys, [`${prefix}v_proj`]: keys };
  const input = linear(`${prefix}qkv_proj`, options.fused ? leading + 2 * keys : modules, hidden, {
    bias,
    headRows: size,
  });
  const gains = options.headNorm ? [names.queryNorm, names.keyNorm].map((name) => gain(prefix + name, size, norm)) : [];
  const output = linear(prefix + names.output, hidden, queries, { bias: options.outputBias ?? bias });
  const copies = [options.headNorm, rotation, gated].filter(Boolean).length;
  const tapeFloats = copies * (queries + 2 * keys) + (gated ? 3 : 1) * queries;
  const spec = { ...heads, window, scale };
  const everyOtherHead = (first: number) =>
    Array.from({ length: heads.queries }, (_, head) => [(2 * head + first) * size, size] as const);
  const [qkvColumns, gateColumns] = [[...everyOtherHead(0), [leading, 2 * keys] as const], everyOtherHead(1)];

  return {
    ...allOf(input, { specs: gains, tapeFloats, caches: [keysAndValues(heads)] }, output),
    build(parameters) {
      const [toQkv, fromHeads] = [input.build(parameters), output.build(parameters)];
      const [queryGain, keyGain] = gains.map(({ name }) => parameters.weight(name));
      return (tape, x, { context, anglesOf }, addend) => {
        const { ops } = tape;
        let qkv = toQkv(tape, x);
        const gate = gated && pick(tape, qkv, ...gateColumns);
        if (gated) qkv = pick(tape, qkv, ...qkvColumns);
        if (queryGain && keyGain) qkv = tape.record(ops.headNorm(qkv, heads, queryGain, keyGain, norm), qkv);
        if (rotation) qkv = tape.record(ops.rotate(qkv, heads, anglesOf(rotation)), qkv);
        const read = attend(tape, qkv, spec, context, place.index);
        return fromHeads(tape, gate ? tape.record(ops.gates.sigmoid(read, gate), read, gate) : read, addend);
      };
    },
  };
}
