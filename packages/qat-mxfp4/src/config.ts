/**
 * The `quantization_config` of a model's config.json, for compressed-tensors.
 *
 * The bytes do not show which scale rule made them, and masters trained under one rule give another model when they are
 * exported under another. So the config names it, in a field of ours that compressed-tensors ignores. Another
 * says that the model was trained with MXFP8 activations, which other tools then leave in their own precision.
 */

import { parseInput } from '@temperkit/core';
import { z } from 'zod';
import { BLOCK_SIZE } from './blocks.ts';
import { checkChoice } from './codec.ts';
import { DEFAULT_SCALE_RULE, SCALE_RULES, type ScaleRule } from './scales.ts';

export interface QuantizationSettings {
  /** Absent from a config that another tool wrote. */
  scaleRule?: ScaleRule;
  /** Whether the packed matrices' inputs are rounded to MXFP8. */
  activations?: boolean;
  /** The modules that are packed: class names, module names, or patterns after `re:`. */
  targets: readonly string[];
  /** Exceptions to `targets`. */
  ignore: readonly string[];
}

const FORMAT = 'mxfp4-pack-quantized';

const configSchema = z.object({
  quant_method: z.literal('compressed-tensors'),
  format: z.literal(FORMAT),
  scale_rule: z.enum(SCALE_RULES).optional(),
  mxfp8_activations: z.boolean().optional(),
  config_groups: z.record(
    z.string(),
    z.object({
      targets: z.array(z.string()),
      weights: z.object({ num_bits: z.literal(4), type: z.literal('float'), group_size: z.literal(BLOCK_SIZE) }),
    }),
  ),
  // Weights that were rotated before quantising need their inputs rotated too.
  transform_config: z.strictObject({}, 'rotated weights are not supported').nullish(),
  ignore: z.array(z.string()).nullish(),
});

/** By default every linear layer but the head is declared packed. */
export function quantizationConfig(settings: Partial<QuantizationSettings> = {}) {
  const { scaleRule = DEFAULT_SCALE_RULE, targets = ['Linear'], ignore = ['lm_head'] } = settings;
  const weights = {
    num_bits: 4,
    type: 'float',
    strategy: 'group',
    group_size: BLOCK_SIZE,
    symmetric: true,
    dynamic: false,
    scale_dtype: 'torch.uint8',
  };
  return {
    quant_method: 'compressed-tensors',
    format: FORMAT,
    quantization_status: 'compressed',
    scale_rule: checkChoice('scaleRule', scaleRule, SCALE_RULES),
    ...(settings.activations && { mxfp8_activations: true }),
    config_groups: { group_0: { format: FORMAT, targets: [...targets], weights, input_activations: null } },
    ignore: [...ignore],
  };
}

/** Refuses any other scheme. `source` names the file in errors. */
export function parseQuantizationConfig(config: unknown, source = 'config.json'): QuantizationSettings {
  const data = parseInput(configSchema, config, `${source}: quantization_config is not MXFP4 for compressed-tensors`);
  const targets = Object.values(data.config_groups).flatMap((group) => group.targets);
  return { scaleRule: data.scale_rule, activations: data.mxfp8_activations, targets, ignore: data.ignore ?? [] };
}
