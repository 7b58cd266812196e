import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../parse.ts';
import type { Architecture } from './architecture.ts';
import { gemma3, gemma3Text } from './gemma3.ts';
import { granite } from './granite.ts';
import { graniteHybrid, graniteMoe } from './granite-moe.ts';
import { idefics3 } from './idefics3.ts';
import { kimi } from './kimi/model.ts';
import { lfm2 } from './lfm2.ts';
import { llama } from './llama.ts';
import { mistral } from './mistral.ts';
import { phi3 } from './phi3.ts';
import { qwen35, qwen35Text } from './qwen3-5.ts';
import { qwen3Moe } from './qwen3-moe.ts';
import { smollm3 } from './smollm3.ts';

/** By `model_type`. */
const FAMILIES: Record<string, (config: unknown, place: string) => Architecture> = {
  llama,
  qwen2: llama,
  qwen3: llama,
  qwen3_moe: qwen3Moe,
  qwen3_5: qwen35,
  qwen3_5_text: qwen35Text,
  granite,
  granitemoe: graniteMoe,
  granitemoehybrid: graniteHybrid,
  gemma3,
  gemma3_text: gemma3Text,
  idefics3,
  lfm2,
  smollm3,
  mistral,
  ministral: mistral,
  phi3,
  kimi_linear: kimi,
  kimi_k3: kimi,
};

/** The architecture that a config.json describes. `place` names the file in errors. */
export function architectureOf(config: unknown, place: string): Architecture {
  const type = parseAs(z.object({ model_type: z.string() }), config, place).model_type;
  const read = Object.hasOwn(FAMILIES, type) && FAMILIES[type];
  if (read) return read(config, place);
  const supported = Object.keys(FAMILIES).join(', ');
  throw new InputError(`${place}: model_type ${JSON.stringify(type)} is not supported. The engine runs ${supported}.`);
}

type Json = Record<string, unknown>;

/** The settings of the text model, which a model that also reads images keeps in a section of their own. */
export const textConfigOf = (config: Json): Json => (config.text_config ? Object(config.text_config) : config);

export function withTextSettings(config: Json, settings: Json): Json {
  const text = textConfigOf(config);
  return text === config ? { ...config, ...settings } : { ...config, text_config: { ...text, ...settings } };
}
