/** A model that also reads images keeps its text model's settings in `text_config`. */
import { z } from 'zod';
import { parseAs } from '../../parse.ts';
import { causalLanguageModels } from './config.ts';
import { absent } from './config-fields.ts';

/** Other programs need these to load the whole, even for text alone. */
export const PROCESSOR_FILES = ['processor_config.json', 'preprocessor_config.json', 'video_preprocessor_config.json'];

const schema = z.object({
  model_type: z.string(),
  architectures: causalLanguageModels('ForConditionalGeneration'),
  text_config: z.record(z.string(), z.unknown()),
  tie_word_embeddings: z.boolean().optional(),
  auto_map: absent('a model with its own Python code'),
});

/** The text model's config under the whole's `model_type`, and the name of that section for errors. */
export function textSection(json: unknown, place: string): [config: Record<string, unknown>, place: string] {
  const { model_type, text_config, tie_word_embeddings } = parseAs(schema, json, place);
  const tied = tie_word_embeddings === undefined ? {} : { tie_word_embeddings };
  return [{ ...text_config, ...tied, model_type, architectures: null }, `${place}: text_config`];
}
