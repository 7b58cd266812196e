/**
 * The EAGLE-3 head: a fusion matrix, one layer and the target's own logits for a reduced vocabulary.
 *
 * At position t it reads features of token t and the embedding of token t + 1, and predicts token t + 2. The features are
 * the target's, fused from three depths, or past the target's last token the head's own output.
 */
import {
  type Architecture,
  type Attend,
  asText,
  type NextTokenSpec,
  type ParameterSpec,
  type Parameters,
} from '../models/architecture.ts';
import { swiglu } from '../models/kit/mlp.ts';
import { gain, matrix } from '../models/kit/pieces.ts';
import { rotationOf } from '../models/kit/rope.ts';
import type { Activation, Heads, Ops, Weight } from '../ops/ops.ts';
import type { Tape } from '../tape.ts';
import type { DraftConfig, LayerShape } from './config.ts';

export const FUSION = 'fc';
export const FINAL_NORM = 'norm';
export const LOGITS = 'lm_head';
const LAYER = 'midlayer.';

export interface DraftRows {
  features: Activation;
  /** The token after the one that each row's features belong to. */
  tokens: Int32Array;
  positions: Int32Array;
  attend: Attend;
  /** The rows whose outputs are wanted, where the rest only give keys and values. By default all. */
  outputs?: Int32Array;
}

export interface DraftHead {
  heads: Heads;
  /** From the target's features at three depths, side by side. */
  fuse(tape: Tape, features: Activation): Activation;
  /** Returns features again, for `logits` and for the next step. */
  step(tape: Tape, rows: DraftRows): Activation;
  logits(tape: Tape, features: Activation): Activation;
}

interface Layer {
  heads: Heads;
  forward(tape: Tape, rows: DraftRows, embeddings: Activation): Activation;
  finalNorm(tape: Tape, features: Activation): Activation;
}

function layerSpecs({ heads, intermediate }: LayerShape, hidden: number): ParameterSpec[] {
  const stacked = (name: string, columns: number, parts: Record<string, number>, headRows?: number): ParameterSpec => ({
    name: LAYER + name,
    role: 'projection',
    columns,
    parts: Object.entries(parts).map(([part, rows]) => ({ tensor: `${LAYER}${part}.weight`, rows, headRows })),
  });
  const [queries, keys] = [heads.queries * heads.size, heads.keys * heads.size];
  return [
    ...['input_layernorm', 'hidden_norm', 'post_attention_layernorm'].map((name) => gain(LAYER + name, hidden)),
    stacked(
      'self_attn.qkv_proj',
      2 * hidden,
      {
        'self_attn.q_proj': queries,
        'self_attn.k_proj': keys,
        'self_attn.v_proj': keys,
      },
      heads.size,
    ),
    matrix(`${LAYER}self_attn.o_proj`, hidden, queries),
    {
      ...stacked('mlp.gate_up_proj', hidden, { 'mlp.gate_proj': intermediate, 'mlp.up_proj': intermediate }),
      mlp: true,
    },
    { ...matrix(`${LAYER}mlp.down_proj`, hidden, intermediate), mlp: true },
    gain(FINAL_NORM, hidden),
  ];
}

function nextTokenOf({ nextToken, name }: Architecture): NextTokenSpec {
  if (!nextToken) throw new RangeError(`this ${name} model has no multi-token prediction layer`);
  return nextToken;
}

/** The head's parameters. The embedding is the target's, and is not among them. */
export function draftParameters(config: DraftConfig, target: Architecture): ParameterSpec[] {
  const { hidden, layer, vocabularySize } = config;
  return [
    matrix(FUSION, hidden, 3 * hidden),
    ...(layer ? layerSpecs(layer, hidden) : nextTokenOf(target).parameters),
    { ...matrix(LOGITS, vocabularySize, hidden), role: 'table' },
  ];
}

const picked = (tape: Tape, x: Activation, rows: Int32Array | undefined): Activation =>
  rows ? tape.record(tape.ops.gatherRows(x, rows), x) : x;

/** Attention reads the embedding and the features side by side, and the features alone are the residual. */
function llamaLayer(ops: Ops, { heads, norm: settings, rope }: LayerShape, { weight, projection }: Parameters): Layer {
  const rotation = rotationOf(rope, heads.size);
  const norm = (name: string): Layer['finalNorm'] => {
    const gains = weight(name);
    return (tape, x) => tape.record(ops.rmsNorm(x, gains, settings), x);
  };
  const embeddingNorm = norm(`${LAYER}input_layernorm`);
  const featureNorm = norm(`${LAYER}hidden_norm`);
  const toQkv = projection(`${LAYER}self_attn.qkv_proj`);
  const fromHeads = projection(`${LAYER}self_attn.o_proj`);
  const mlpNorm = norm(`${LAYER}post_attention_layernorm`);
  const widen = projection(`${LAYER}mlp.gate_up_proj`);
  const narrow = projection(`${LAYER}mlp.down_proj`);
  return {
    heads,
    forward(tape, { features, positions, attend, outputs }, embeddings) {
      const halves = [embeddingNorm(tape, embeddings), featureNorm(tape, features)];
      const pieces = halves.map((half, source) => ({ source, from: 0, count: half.shape[1] }));
      const qkv = toQkv(tape, tape.record(ops.joinColumns(halves, pieces), ...halves));
      const angles = tape.constant(ops.upload(rotation.angles(positions), positions.length, rotation.width));
      const attended = attend(tape, tape.record(ops.rotate(qkv, heads, angles), qkv));
      const residual = fromHeads(tape, picked(tape, attended, outputs), picked(tape, features, outputs));
      const gateUp = widen(tape, mlpNorm(tape, residual));
      return narrow(tape, swiglu(tape, gateUp), residual);
    },
    finalNorm: norm(FINAL_NORM),
  };
}

function nextTokenLayer(ops: Ops, spec: NextTokenSpec, parameters: Parameters): Layer {
  const layer = spec.build(ops, parameters);
  return {
    heads: spec.heads,
    forward: (tape, { features, attend, outputs }, embeddings) =>
      picked(tape, layer.forward(tape, features, embeddings, attend), outputs),
    finalNorm: (tape, features) => layer.finalNorm(tape, features),
  };
}

export function buildHead(
  ops: Ops,
  config: DraftConfig,
  parameters: Parameters,
  target: { architecture: Architecture; embedding: Weight },
): DraftHead {
  const layer = config.layer
    ? llamaLayer(ops, config.layer, parameters)
    : nextTokenLayer(ops, nextTokenOf(target.architecture), parameters);
  const toLogits = parameters.projection(LOGITS);
  return {
    heads: layer.heads,
    fuse: parameters.projection(FUSION),
    step: (tape, rows) =>
      layer.forward(tape, rows, tape.record(ops.embed(target.embedding, asText(target.architecture, rows.tokens)))),
    logits: (tape, features) => toLogits(tape, layer.finalNorm(tape, features)),
  };
}
