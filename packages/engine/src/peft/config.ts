/** PEFT's `adapter_config.json`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { ADAPTER_CONFIG, SHARD_INDEX, WEIGHTS } from '../hub/repository.ts';
import { parseAs, readJson } from '../parse.ts';

const pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'expected a regular expression');

const schema = z.looseObject({
  peft_type: z.literal('LORA', 'only LoRA adapters are supported'),
  task_type: z.literal('CAUSAL_LM', 'only adapters of causal language models are supported').nullish(),
  base_model_name_or_path: z.string('name the model that it adapts, as a folder or on the hub').min(1),
  revision: z.string().nullish(),
  r: z.int().positive().default(8),
  lora_alpha: z.number().default(8),
  rank_pattern: z.record(pattern, z.int().positive()).nullish(),
  alpha_pattern: z.record(pattern, z.number()).nullish(),
  use_rslora: z.boolean().nullish(),
  use_dora: z.boolean().nullish(),
  ensure_weight_tying: z.boolean().nullish(),
  init_lora_weights: z
    .literal(
      [true, false, 'gaussian', 'eva', 'orthogonal'],
      'such a start changes the base too. Have PEFT convert the adapter to plain LoRA, or merge it',
    )
    .nullish(),
});

export type AdapterConfig = z.output<typeof schema>;

/** PEFT gives each variant of LoRA a key of this form, so one that it adds later is refused too. */
const VARIANT = /^use_|_config$|^(lora_bias|layer_replication|alora_invocation_tokens|trainable_token_indices)$/;
const HARMLESS = ['use_rslora', 'use_dora', 'eva_config', 'megatron_config', 'runtime_config'];

const isSet = (value: unknown): boolean =>
  Boolean(typeof value === 'object' && value ? Object.keys(value).length : value);

/** A folder that has a model's own weights is that model, whatever else lies in it. */
export const isAdapter = (directory: string): boolean =>
  existsSync(join(directory, ADAPTER_CONFIG)) &&
  ![WEIGHTS, SHARD_INDEX].some((name) => existsSync(join(directory, name)));

export function readAdapterConfig(directory: string): AdapterConfig {
  const file = join(directory, ADAPTER_CONFIG);
  const config = parseAs(schema, readJson(file), file);
  const variant = Object.keys(config).find((key) => VARIANT.test(key) && !HARMLESS.includes(key) && isSet(config[key]));
  if (variant === undefined) return config;
  throw new InputError(`${file}: ${variant} is not supported. Merge the adapter with PEFT, and use that model.`);
}

/** The first pattern that matches the end of a module's name decides. */
export function rankAndScaleOf(config: AdapterConfig, module: string): { rank: number; scale: number } {
  const valueIn = (patterns: Record<string, number> | null | undefined): number | undefined =>
    Object.entries(patterns ?? {}).find(([source]) => new RegExp(`^(.*\\.)?(${source})$`).test(module))?.[1];
  const [rank, alpha] = [valueIn(config.rank_pattern) ?? config.r, valueIn(config.alpha_pattern) ?? config.lora_alpha];
  return { rank, scale: alpha / (config.use_rslora ? Math.sqrt(rank) : rank) };
}
