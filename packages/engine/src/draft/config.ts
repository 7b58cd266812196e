/**
 * A draft head's config.json. For a head with its own Llama layer, it is the config that vLLM and SGLang read for
 * EAGLE-3, with one more key, `temperkit`, that says which model the head was made for.
 */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { LLAMA_FAMILY, type LlamaConfig, parseLlamaConfig } from '../models/llama.ts';
import { parseAs } from '../parse.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { type Qat, qatSchema } from '../weights/qat.ts';

const FORMAT_VERSION = 1;
const NEXT_TOKEN = 'temperkit_next_token';
const USUAL_HEAD_SIZE = 64;

export type LayerShape = Pick<LlamaConfig, 'heads' | 'intermediate' | 'norm' | 'rope' | 'contextLength'>;

export interface TargetIdentity {
  /** For error messages. */
  name: string;
  /** Of its weights. */
  fingerprint: string;
}

export interface DraftConfig {
  target: TargetIdentity;
  hidden: number;
  targetVocabularySize: number;
  vocabularySize: number;
  /** The target's layers whose outputs it reads: low, middle and high. */
  featureLayers: readonly number[];
  /** What training multiplies each of them by. In the saved head, the fusion matrix has these factors in it. */
  featureScales?: readonly number[];
  /** The target's setting, and the parameters that it puts in MXFP4. */
  qat?: Omit<Qat, 'weights'> & { parameters: string[] };
  /** Absent where the head's layer is a copy of the target's multi-token prediction layer. */
  layer?: LayerShape;
}

const size = z.int().positive();
const schema = z.object({
  temperkit: z.object(
    {
      formatVersion: z.literal(FORMAT_VERSION, `this release reads version ${FORMAT_VERSION}`),
      target: z.object({ name: z.string(), fingerprint: z.string() }),
      featureScales: z.array(z.number().positive()).length(3).optional(),
      qat: qatSchema
        .omit({ weights: true })
        .extend({ parameters: z.array(z.string()) })
        .optional(),
    },
    "it is not a draft head that temperkit trained. Name a model's draft folder",
  ),
  model_type: z.enum(['llama', NEXT_TOKEN]),
  hidden_size: size,
  vocab_size: size,
  draft_vocab_size: size,
  eagle_config: z.object({ eagle_aux_hidden_state_layer_ids: z.array(z.int().nonnegative()).length(3) }),
});

export function parseDraftConfig(json: unknown, place: string): DraftConfig {
  const raw = parseAs(schema, json, place);
  if (raw.draft_vocab_size > raw.vocab_size) {
    throw new InputError(`${place}: draft_vocab_size (${raw.draft_vocab_size}) exceeds vocab_size.`);
  }
  return {
    target: raw.temperkit.target,
    hidden: raw.hidden_size,
    targetVocabularySize: raw.vocab_size,
    vocabularySize: raw.draft_vocab_size,
    featureLayers: raw.eagle_config.eagle_aux_hidden_state_layer_ids,
    featureScales: raw.temperkit.featureScales,
    qat: raw.temperkit.qat,
    layer: raw.model_type === 'llama' ? parseLlamaConfig({ ...Object(json), architectures: null }, place) : undefined,
  };
}

function layerJson({ heads, intermediate, norm, rope, contextLength }: LayerShape): Record<string, unknown> {
  const { rope_theta, ...scaling } = rope;
  return {
    architectures: ['LlamaForCausalLMEagle3'],
    model_type: 'llama',
    num_attention_heads: heads.queries,
    num_key_value_heads: heads.keys,
    head_dim: heads.size,
    intermediate_size: intermediate,
    hidden_act: 'silu',
    rms_norm_eps: norm.epsilon,
    max_position_embeddings: contextLength,
    rope_theta,
    rope_scaling: rope.rope_type === 'default' ? null : scaling,
  };
}

export function draftConfigJson(config: DraftConfig): Record<string, unknown> {
  const { target, featureLayers, featureScales, qat, layer } = config;
  return {
    ...(layer ? layerJson(layer) : { model_type: NEXT_TOKEN }),
    num_hidden_layers: 1,
    hidden_size: config.hidden,
    vocab_size: config.targetVocabularySize,
    draft_vocab_size: config.vocabularySize,
    tie_word_embeddings: false,
    // vLLM names the layers that a feature goes into, and SGLang those that it comes out of.
    eagle_aux_hidden_state_layer_ids: featureLayers.map((index) => index + 1),
    eagle_config: { use_aux_hidden_state: true, eagle_aux_hidden_state_layer_ids: featureLayers },
    temperkit: { formatVersion: FORMAT_VERSION, target, featureScales, qat },
  };
}

/** A block of the target's own size, or for another family a Llama block of the usual proportions. */
function layerFor({ config, architecture, directory }: ModelFolder): LayerShape {
  const { name, residualFloats: hidden, contextLength } = architecture;
  if (LLAMA_FAMILY.some((family) => family === name)) return parseLlamaConfig(config, directory);
  const headSize = Math.min(USUAL_HEAD_SIZE, 2 * Math.ceil(hidden / 4));
  const count = Math.ceil(hidden / headSize);
  return {
    heads: { queries: count, keys: count, size: headSize },
    intermediate: 3 * hidden,
    norm: { epsilon: 1e-6 },
    rope: { rope_type: 'default', rope_theta: 1e6 },
    contextLength,
  };
}

/** What goes into layers 2, L/2 and L − 3, which vLLM and SGLang also take when they are told nothing. */
function usualFeatureLayers(layers: number): number[] {
  const inputs = layers >= 8 ? [2, layers >> 1, layers - 3] : [1, Math.ceil(layers / 2), layers];
  return inputs.map((layer) => layer - 1);
}

/** The config of a new head for this model. */
export function draftConfigFor(base: ModelFolder, target: TargetIdentity, vocabularySize: number): DraftConfig {
  const { architecture } = base;
  return {
    target,
    hidden: architecture.residualFloats,
    targetVocabularySize: architecture.vocabularySize,
    vocabularySize,
    featureLayers: architecture.featureLayers ?? usualFeatureLayers(architecture.layers),
    layer: architecture.nextToken ? undefined : layerFor(base),
  };
}
