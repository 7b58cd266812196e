import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { recipeSchema } from './schema.ts';

interface Node {
  description?: string;
  properties?: Record<string, Node>;
  additionalProperties?: Node | boolean;
}

function* keysOf({ properties = {}, additionalProperties }: Node): Generator<[string, Node]> {
  for (const entry of Object.entries(properties)) {
    yield entry;
    yield* keysOf(entry[1]);
  }
  if (typeof additionalProperties === 'object') yield* keysOf(additionalProperties);
}

it('describes every key, and docs/recipes.md lists each', async () => {
  const page = await readFile(new URL('../../../../docs/recipes.md', import.meta.url), 'utf8');
  const keys = [...keysOf(z.toJSONSchema(recipeSchema, { io: 'input' }) as Node)];
  expect(keys.length).toBeGreaterThan(80);
  expect(keys.filter(([, node]) => !node.description).map(([key]) => key)).toEqual([]);
  expect(keys.map(([key]) => key).filter((key) => !new RegExp(`[\`.]${key}[\`.]`).test(page))).toEqual([]);
});
