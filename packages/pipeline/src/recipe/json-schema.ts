import { z } from 'zod';
import { recipeSchema } from './schema.ts';

/** For editors. It has the shape of a recipe as it is written, and none of the checks that span keys. */
export function recipeJsonSchema(): z.core.JSONSchema.JSONSchema {
  const editable = recipeSchema.extend({ $schema: z.string().optional() });
  return z.toJSONSchema(editable, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}
