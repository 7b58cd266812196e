/** `npm run docs` writes these files again. */
import { recipeJsonSchema } from '@temperkit/pipeline';
import { expect, test } from 'vitest';
import { settingsPage } from './settings.ts';

test('docs/settings.md is as the schema says', async () => {
  await expect(settingsPage(recipeJsonSchema())).toMatchFileSnapshot('../../docs/settings.md');
});

test('recipe.schema.json is as the schema says', async () => {
  const text = `${JSON.stringify(recipeJsonSchema(), null, 2)}\n`;
  await expect(text).toMatchFileSnapshot('../../packages/pipeline/recipe.schema.json');
});
