import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../parse.ts';
import type { Architecture } from './architecture.ts';
import { llama } from './llama.ts';
import { LLAMA_FAMILY, parseLlamaConfig } from './llama-config.ts';

type Reader = (config: unknown, place: string) => Architecture;

const READERS = new Map<string, Reader>(
  LLAMA_FAMILY.map((name) => [name, (config, place) => llama(parseLlamaConfig(config, place))]),
);

/** The architecture that a config.json describes. `place` names the file in errors. */
export function architectureOf(config: unknown, place: string): Architecture {
  const type = parseAs(z.object({ model_type: z.string() }), config, place).model_type;
  const read = READERS.get(type);
  if (read) return read(config, place);
  const supported = [...READERS.keys()].join(', ');
  throw new InputError(`${place}: model_type ${JSON.stringify(type)} is not supported. The engine runs ${supported}.`);
}
