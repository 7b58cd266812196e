/** A Llama-family model's weights under llama.cpp's names and in its layouts. */
import { at } from '@temperkit/core';
import { toGguf } from '@temperkit/qat-mxfp4';
import { isVector, type ParameterSpec, type Part, rowsOf } from '../models/architecture.ts';
import { ropeStretches } from '../models/kit/rope.ts';
import type { LlamaConfig } from '../models/llama.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { rowPieces } from '../weights/tensor-set.ts';
import { type GgmlType, toF16, toQ8 } from './encodings.ts';
import type { Tensor } from './file.ts';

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
};

/** All of a layer's experts share one name, and are stacked. */
function nameOf({ tensor }: Part): string {
  const [module = '', suffix] = tensor.split('.').slice(-2);
  const layer = /\.layers\.(\d+)\./.exec(tensor)?.[1];
  return `${layer ? `blk.${layer}.` : ''}${NAMES[module]}${tensor.includes('.experts.') ? '_exps' : ''}.${suffix}`;
}

/** llama.cpp's Llama rotates neighbouring rows of a head, where transformers pairs its two halves. */
function interleave({ buffer, byteOffset, byteLength }: NodeJS.TypedArray, rows: number): Uint8Array {
  const [out, width] = [new Uint8Array(byteLength), byteLength / rows];
  for (let row = 0; row < rows; row++) {
    const from = (row >> 1) + (row % 2) * (rows / 2);
    out.set(new Uint8Array(buffer, byteOffset + from * width, width), row * width);
  }
  return out;
}

export function ggufTensorsOf({ architecture, tensors }: ModelFolder, config: LlamaConfig, wanted: GgmlType): Tensor[] {
  function typeOf(spec: ParameterSpec): GgmlType {
    if (isVector(spec) || spec.role === 'router') return 'f32';
    if (tensors.isPacked(spec)) return 'mxfp4';
    return spec.columns % 32 === 0 ? wanted : 'f16';
  }

  function encode(spec: ParameterSpec, name: string, first: number, count: number): NodeJS.TypedArray {
    const type = typeOf(spec);
    if (type === 'mxfp4') {
      return toGguf({ name, shape: [count, spec.columns], ...tensors.readCodes(spec, first, count) }).data;
    }
    const values = tensors.read(spec, first, count);
    return type === 'f32' ? values : (type === 'f16' ? toF16 : toQ8)(values, name);
  }

  function* piecesOf(spec: ParameterSpec, name: string): Generator<NodeJS.TypedArray> {
    const { size } = config.heads;
    if (config.name === 'llama' && /attn_[qk]\./.test(name)) {
      for (let first = 0; first < rowsOf(spec); first += size) yield interleave(encode(spec, name, first, size), size);
    } else {
      for (const piece of rowPieces(rowsOf(spec), spec.columns)) yield encode(spec, name, ...piece);
    }
  }

  const all = architecture.parameters.flatMap((fused) =>
    [...new Set(fused.parts.map(nameOf))].map((name): Tensor => {
      const spec = { ...fused, parts: fused.parts.filter((part) => nameOf(part) === name) };
      const shape = [spec.experts ?? [], at(spec.parts, 0).rows, isVector(spec) ? [] : spec.columns].flat();
      return { name, type: typeOf(spec), shape, pieces: () => piecesOf(spec, name) };
    }),
  );
  if (config.rope.rope_type !== 'llama3') return all;
  const stretches = ropeStretches(config.rope, config.heads.size);
  return [...all, { name: 'rope_freqs.weight', type: 'f32', shape: [stretches.length], pieces: () => [stretches] }];
}
