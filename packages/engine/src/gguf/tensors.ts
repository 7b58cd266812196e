/** A model's weights under llama.cpp's names and in its layouts. */
import { at } from '@temperkit/core';
import { toGguf } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec, type Part, rowsOf } from '../models/architecture.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { rowPieces } from '../weights/tensor-set.ts';
import { type GgmlType, toF16, toQ8 } from './encodings.ts';
import { bytesOf, type Tensor } from './file.ts';

/** One of llama.cpp's tensors, as a view of one of ours. A vector's rows are its values. */
export interface View {
  name: string;
  shape: number[];
  /** The rows that it takes, in order. By default all. */
  rows?: number[];
  /** Changes the values of those rows, all at once. */
  change?(values: Float32Array): Float32Array;
}

/** `whole` is the tensor as it is. */
export type Edit = (whole: View) => View | View[];

export interface Layout {
  /** In addition to `NAMES`, or in place of them. */
  names?: Record<string, string>;
  /** By llama.cpp's name, without the layer and the suffix. */
  edits?: Record<string, Edit>;
  /** Further tensors. */
  vectors?: Record<string, Float32Array>;
}

/** By a module's name. Where that is ambiguous, by its parent's too. */
const NAMES: Record<string, string> = {
  embed_tokens: 'token_embd',
  norm: 'output_norm',
  lm_head: 'output',
  input_layernorm: 'attn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  q_norm: 'attn_q_norm',
  k_norm: 'attn_k_norm',
  post_attention_layernorm: 'ffn_norm',
  gate: 'ffn_gate_inp',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
  w1: 'ffn_gate',
  w3: 'ffn_up',
  w2: 'ffn_down',
};

/** The tensors that are no module's weight or bias. */
const BARE: Record<string, string> = {
  A_log: 'ssm_a',
  dt_bias: 'ssm_dt.bias',
  e_score_correction_bias: 'exp_probs_b.bias',
};

/** All of a layer's experts share one name, and are stacked. */
function nameOf({ tensor }: Part, names: Record<string, string>): string {
  const [suffix = '', module = '', parent] = tensor.split('.').toReversed();
  const layer = /\.layers\.(\d+)\./.exec(tensor)?.[1];
  const kind = tensor.includes('.experts.') ? '_exps' : parent === 'shared_experts' ? '_shexp' : '';
  const name = BARE[suffix] ?? `${names[`${parent}.${module}`] ?? names[module]}${kind}.${suffix}`;
  return layer ? `blk.${layer}.${name}` : name;
}

export const indices = (length: number, from: (index: number) => number): number[] =>
  Array.from({ length }, (_, index) => from(index));

export const mapped =
  (change: (value: number) => number): Edit =>
  (whole) => ({ ...whole, change: (values) => values.map(change) });

/** A convolution's weights, as a row for each channel. */
export const withTaps =
  (taps: number, between: number[] = []) =>
  (whole: View): View => ({ ...whole, shape: [at(whole.shape, 0) / taps, ...between, taps] });

export function ggufTensorsOf({ architecture, tensors }: ModelFolder, layout: Layout, wanted: GgmlType): Tensor[] {
  const { edits = {}, vectors = {} } = layout;
  const names = { ...NAMES, ...layout.names };

  function tensorOf(spec: ParameterSpec, { name, shape, rows, change }: View): Tensor {
    const isExact = isVector(spec) || spec.role === 'router';
    const plain = at(shape, shape.length - 1) % 32 === 0 ? wanted : 'f16';
    const type = isExact ? 'f32' : tensors.isPacked(spec) && !change ? 'mxfp4' : plain;
    const encode = (values: Float32Array): NodeJS.TypedArray =>
      type === 'f32' ? values : (type === 'f16' ? toF16 : toQ8)(values, name);
    const read = (first: number, count: number): NodeJS.TypedArray => {
      if (type === 'mxfp4') {
        return toGguf({ name, shape: [count, spec.columns], ...tensors.readCodes(spec, first, count) }).data;
      }
      const values = tensors.read(spec, first, count);
      return change ? values : encode(values);
    };
    const take = (first: number, count: number): NodeJS.TypedArray => {
      if (!rows) return read(first, count);
      const taken = rows.slice(first, first + count);
      const least = taken.reduce((a, b) => Math.min(a, b));
      const span = taken.reduce((a, b) => Math.max(a, b)) - least + 1;
      const bytes = bytesOf(read(least, span));
      const width = bytes.length / span;
      const out = new Uint8Array(count * width);
      for (const [to, row] of taken.entries())
        bytes.copy(out, to * width, (row - least) * width, (row - least + 1) * width);
      return out;
    };
    const count = rows?.length ?? rowsOf(spec);
    function* pieces(): Generator<NodeJS.TypedArray> {
      if (!change) for (const piece of rowPieces(count, spec.columns)) yield take(...piece);
      else yield encode(change(new Float32Array(Uint8Array.from(bytesOf(take(0, count))).buffer)));
    }
    return { name, type, shape, pieces };
  }

  const forDrafts = architecture.nextToken?.parameters ?? [];
  const own = architecture.parameters
    .filter((spec) => !forDrafts.includes(spec))
    .flatMap((fused) =>
      [...new Set(fused.parts.map((part) => nameOf(part, names)))].flatMap((name) => {
        const spec = { ...fused, parts: fused.parts.filter((part) => nameOf(part, names) === name) };
        const shape = [
          spec.experts ?? [],
          rowsOf(spec) / (spec.experts ?? 1),
          isVector(spec) ? [] : spec.columns,
        ].flat();
        const edit = edits[name.replace(/^blk\.\d+\.|\.(weight|bias)$/g, '')];
        return [edit?.({ name, shape }) ?? { name, shape }].flat().map((view) => tensorOf(spec, view));
      }),
    );
  const further = Object.entries(vectors).map(
    ([name, values]): Tensor => ({
      name: `${name}.weight`,
      type: 'f32',
      shape: [values.length],
      pieces: () => [values],
    }),
  );
  return [...own, ...further];
}
