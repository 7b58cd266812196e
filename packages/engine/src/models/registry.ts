import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../parse.ts';
import type { Architecture } from './architecture.ts';
import { GRANITE_FAMILY, granite } from './granite.ts';
import { KIMI_FAMILY, parseKimiConfig } from './kimi/config.ts';
import { kimi } from './kimi/model.ts';
import { llama } from './llama.ts';
import { LLAMA_FAMILY, parseLlamaConfig } from './llama-config.ts';

type Reader = (config: unknown, place: string) => Architecture;

const READERS = new Map([
  ...LLAMA_FAMILY.map((name): [string, Reader] => [name, (config, place) => llama(parseLlamaConfig(config, place))]),
  ...GRANITE_FAMILY.map((name): [string, Reader] => [name, granite]),
  ...KIMI_FAMILY.map((name): [string, Reader] => [name, (config, place) => kimi(parseKimiConfig(config, place))]),
]);

/** The architecture that a config.json describes. `place` names the file in errors. */
export function architectureOf(config: unknown, place: string): Architecture {
  const type = parseAs(z.object({ model_type: z.string() }), config, place).model_type;
  const read = READERS.get(type);
  if (read) return read(config, place);
  const supported = [...READERS.keys()].join(', ');
  throw new InputError(`${place}: model_type ${JSON.stringify(type)} is not supported. The engine runs ${supported}.`);
}

type Json = Record<string, unknown>;

/** The settings of the text model, which a model that also reads images keeps in a section of their own. */
export function textConfigOf(config: Json): Json {
  return config.model_type === 'kimi_k3' ? Object(config.text_config) : config;
}

export function withTextSettings(config: Json, settings: Json): Json {
  const text = textConfigOf(config);
  return text === config ? { ...config, ...settings } : { ...config, text_config: { ...text, ...settings } };
}
