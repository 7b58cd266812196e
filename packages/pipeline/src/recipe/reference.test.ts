import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { recipeJsonSchema } from './json-schema.ts';
import { parseRecipe } from './parse.ts';

const EXAMPLES = fileURLToPath(new URL('../../../../examples/', import.meta.url));

function* keysOf({ properties = {}, additionalProperties }) {
  for (const entry of Object.entries(properties)) {
    yield entry;
    yield* keysOf(entry[1]);
  }
  if (typeof additionalProperties === 'object') yield* keysOf(additionalProperties);
}

it('describes every key', () => {
  const keys = [...keysOf(recipeJsonSchema())];
  expect(keys.length).toBeGreaterThan(80);
  expect(keys.filter(([, node]) => !node.description).map(([key]) => key)).toEqual(['$schema']);
});

it('gives editors a schema that takes the examples and the shorthands, and no mistyped key', () => {
  const accepts = new Ajv({ strict: false, validateFormats: false }).compile(recipeJsonSchema());
  const examples = readdirSync(EXAMPLES).flatMap((name) => {
    const file = `${EXAMPLES}${name}/recipe.yaml`;
    return existsSync(file) ? [parse(readFileSync(file, 'utf8'))] : [];
  });
  const short = { model: 'a/b', domains: { a: { sandbox: 'virtual', harness: ['codex'], judge: 'cold-start' } } };
  expect(examples.length).toBeGreaterThan(4);
  for (const recipe of [...examples, short]) expect(accepts(recipe), JSON.stringify(accepts.errors)).toBe(true);
  expect(accepts({ ...short, rl: { step: 3 } })).toBe(false);
});

it('lets a JSON recipe name its schema', () => {
  const recipe = { model: 'a/b', sft: { data: fileURLToPath(import.meta.url) } };
  expect(parseRecipe({ $schema: './recipe.schema.json', ...recipe })).toEqual(parseRecipe(recipe));
});
