/** Llama and its relatives: pre-norm blocks of grouped-query attention with RoPE, and a SwiGLU MLP or routed experts. */
import type { Activation, Ops } from '../ops/ops.ts';
import type { Tape } from '../tape.ts';
import {
  type Architecture,
  attend,
  type Batch,
  biasName,
  type Network,
  type ParameterSpec,
  type Parameters,
  type Projection,
} from './architecture.ts';
import type { LlamaConfig } from './llama-config.ts';
import { buildMixture, mixtureSpecs, mixtureTapeFloats } from './mixture.ts';
import { ropeAngles } from './rope.ts';

const EMBEDDING = 'model.embed_tokens';
const FINAL_NORM = 'model.norm';
const HEAD = 'lm_head';

function parameterSpecs(config: LlamaConfig): ParameterSpec[] {
  const { hidden, intermediate, heads, bias } = config;
  const single = (name: string, role: ParameterSpec['role'], rows: number, columns = 1): ParameterSpec => ({
    name,
    role,
    columns,
    parts: [{ tensor: `${name}.weight`, rows }],
  });
  const layers = Array.from({ length: config.layers }, (_, layer) => {
    const prefix = `model.layers.${layer}.`;
    const projection = (
      name: string,
      columns: number,
      biased: boolean,
      parts: Record<string, number>,
      headRows?: number,
    ): ParameterSpec[] => {
      const partsOf = (suffix: string): ParameterSpec['parts'] =>
        Object.entries(parts).map(([part, rows]) => ({ tensor: `${prefix}${part}.${suffix}`, rows, headRows }));
      const weight: ParameterSpec = { name: prefix + name, role: 'projection', columns, parts: partsOf('weight') };
      if (name.startsWith('mlp.')) weight.mlp = true;
      return biased
        ? [weight, { name: biasName(weight.name), role: 'bias', columns: 1, parts: partsOf('bias') }]
        : [weight];
    };
    const mixture = config.mixtures[layer];
    const dense = [
      ...projection('mlp.gate_up_proj', hidden, bias.mlp, {
        'mlp.gate_proj': intermediate,
        'mlp.up_proj': intermediate,
      }),
      ...projection('mlp.down_proj', intermediate, bias.mlp, { 'mlp.down_proj': hidden }),
    ];
    return [
      single(`${prefix}input_layernorm`, 'gain', hidden),
      ...projection(
        'self_attn.qkv_proj',
        hidden,
        bias.qkv,
        {
          'self_attn.q_proj': heads.queries * heads.size,
          'self_attn.k_proj': heads.keys * heads.size,
          'self_attn.v_proj': heads.keys * heads.size,
        },
        heads.size,
      ),
      ...(config.headNorm ? ['q', 'k'] : []).map((part) =>
        single(`${prefix}self_attn.${part}_norm`, 'gain', heads.size),
      ),
      ...projection('self_attn.o_proj', heads.queries * heads.size, bias.out, { 'self_attn.o_proj': hidden }),
      single(`${prefix}post_attention_layernorm`, 'gain', hidden),
      ...(mixture ? mixtureSpecs(mixture) : dense),
    ];
  });
  const tables = (config.tied ? [EMBEDDING] : [EMBEDDING, HEAD]).map((name) =>
    single(name, 'table', config.vocabularySize, hidden),
  );
  return [...tables, ...layers.flat(), single(FINAL_NORM, 'gain', hidden)];
}

const swiglu = (tape: Tape, gateUp: Activation): Activation => tape.record(tape.ops.swiglu(gateUp), gateUp);

const scaled = (tape: Tape, x: Activation, factor = 1): Activation =>
  factor === 1 ? x : tape.record(tape.ops.scale(x, factor), x);

function feedForward(config: LlamaConfig, parameters: Parameters, layer: number): Projection {
  const mixture = config.mixtures[layer];
  if (mixture) {
    const experts = buildMixture(mixture, parameters, swiglu);
    return (tape, x, addend) => experts(tape, x, x, addend);
  }
  const widen = parameters.projection(`model.layers.${layer}.mlp.gate_up_proj`);
  const narrow = parameters.projection(`model.layers.${layer}.mlp.down_proj`);
  return (tape, x, addend) =>
    narrow(tape, scaled(tape, swiglu(tape, widen(tape, x)), config.scales?.sublayers), addend);
}

function build(config: LlamaConfig, ops: Ops, parameters: Parameters): Network {
  const { weight, projection } = parameters;
  const { heads, epsilon, scales } = config;
  const anglesAt = ropeAngles(config.rope, heads.size, scales?.scores);
  const norm = (name: string): ((tape: Tape, x: Activation) => Activation) => {
    const gain = weight(name);
    return (tape, x) => tape.record(ops.rmsNorm(x, gain, epsilon), x);
  };

  const blocks = Array.from({ length: config.layers }, (_, layer) => {
    const prefix = `model.layers.${layer}.`;
    const attentionNorm = norm(`${prefix}input_layernorm`);
    const toQkv = projection(`${prefix}self_attn.qkv_proj`);
    const gains =
      config.headNorm && ([weight(`${prefix}self_attn.q_norm`), weight(`${prefix}self_attn.k_norm`)] as const);
    const fromHeads = projection(`${prefix}self_attn.o_proj`);
    const mlpNorm = norm(`${prefix}post_attention_layernorm`);
    const mlp = feedForward(config, parameters, layer);

    return (tape: Tape, x: Activation, angles: Activation, context: Batch['context']): Activation => {
      let qkv = toQkv(tape, attentionNorm(tape, x));
      if (gains) qkv = tape.record(ops.headNorm(qkv, heads, ...gains, epsilon), qkv);
      qkv = tape.record(ops.rotate(qkv, heads, angles), qkv);
      const residual = fromHeads(tape, scaled(tape, attend(tape, qkv, heads, context, layer), scales?.sublayers), x);
      return mlp(tape, mlpNorm(tape, residual), residual);
    };
  });
  const embedding = weight(EMBEDDING);
  const finalNorm = norm(FINAL_NORM);

  return {
    createCaches: (saved) => blocks.map((_, layer) => ops.createCache(heads, saved?.[layer])),
    forward(tape, { tokens, positions, outputs, context }, onLayer) {
      const angles = tape.constant(ops.upload(anglesAt(positions), positions.length, heads.size));
      let x = scaled(tape, tape.record(ops.embed(embedding, tokens)), scales?.embeddings);
      for (const [layer, block] of blocks.entries()) {
        x = tape.block(x, (inner, input) => block(inner, input, angles, context));
        onLayer?.(layer, x);
      }
      return scaled(tape, finalNorm(tape, tape.record(ops.gatherRows(x, outputs), x)), scales?.logits);
    },
    logits: projection(config.tied ? EMBEDDING : HEAD),
  };
}

export function llama(config: LlamaConfig): Architecture {
  const { heads, hidden, intermediate, layers } = config;
  const qkv = (heads.queries + 2 * heads.keys) * heads.size;
  // A sublayer's last projection reads a scaled copy.
  const copies = config.scales ? 2 : 1;
  const mlpFloats = Array.from({ length: layers }, (_, layer) => {
    const mixture = config.mixtures[layer];
    return mixture ? mixtureTapeFloats(mixture) : (2 + copies) * intermediate + hidden;
  });
  return {
    name: config.name,
    vocabularySize: config.vocabularySize,
    contextLength: config.contextLength,
    parameters: parameterSpecs(config),
    ends: { embedding: EMBEDDING, norm: FINAL_NORM, head: config.tied ? EMBEDDING : HEAD },
    logitScale: config.scales?.logits,
    aliases: config.tied ? { [`${HEAD}.weight`]: `${EMBEDDING}.weight` } : {},
    derived: /\.rotary_emb\.inv_freq$/,
    layers,
    attentionOnly: true,
    tapeFloats:
      3 * hidden + (config.headNorm ? 3 : 2) * qkv + copies * heads.queries * heads.size + Math.max(...mlpFloats),
    residualFloats: hidden,
    cacheFloats: layers * 2 * heads.keys * heads.size,
    build: (ops, parameters) => build(config, ops, parameters),
  };
}
