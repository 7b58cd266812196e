/** The part of JSON Schema that can be enforced. The rest is refused by name: ignoring a keyword would break its promise. */

import { InputError, isRecord } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../parse.ts';

export const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'] as const;
export type TypeName = (typeof TYPES)[number];

/** These constrain nothing. */
const NOTES = new Set(
  '$schema $comment $defs definitions title description default examples deprecated readOnly writeOnly'.split(' '),
);

const count = z.int().nonnegative();
const keywordsSchema = z
  .object({
    $ref: z.string(),
    anyOf: z.array(z.unknown()),
    const: z.json(),
    enum: z.array(z.json()),
    type: z.union([z.enum(TYPES), z.array(z.enum(TYPES))], `expected one or more of ${TYPES.join(', ')}`),
    minimum: z.number(),
    maximum: z.number(),
    exclusiveMinimum: z.number(),
    exclusiveMaximum: z.number(),
    minLength: count,
    maxLength: count,
    prefixItems: z.array(z.unknown()),
    items: z.unknown(),
    minItems: count,
    maxItems: count,
    properties: z.custom<Record<string, unknown>>(isRecord, 'expected an object'),
    required: z.array(z.string()),
    additionalProperties: z.unknown(),
  })
  .partial();

export type Keywords = z.output<typeof keywordsSchema>;

/** Keywords that decide a value by themselves, and what may stand beside each. */
const COMPANIONS: Readonly<Record<string, readonly string[]>> = {
  $ref: [],
  anyOf: [],
  const: ['type'],
  enum: ['type'],
};

/** One level of a schema. `path` is its JSON pointer. */
export function readKeywords(schema: unknown, path: string): Keywords {
  const place = `The JSON schema at ${path}`;
  const keywords = parseAs(keywordsSchema, schema, place);
  const names = Object.entries(schema as object).flatMap(([name, value]) =>
    value === undefined || NOTES.has(name) ? [] : name,
  );
  const supported = Object.keys(keywordsSchema.shape);
  const unknown = names.find((name) => !supported.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${place} uses "${unknown}", which cannot be enforced. These can: ${supported.join(', ')}.`);
  }
  for (const name of names) {
    const other = names.find((each) => each !== name && COMPANIONS[name]?.includes(each) === false);
    if (other) throw new InputError(`${place} has "${other}" beside "${name}". The two cannot be enforced together.`);
  }
  return keywords;
}

/** One level of a schema, without what `readKeywords` would refuse. What fits the rest may not fit the whole. */
export function enforceableKeywords(schema: unknown): Keywords {
  const { oneOf, allOf, ...own } = Object(schema);
  // Generators wrap a `$ref` in `allOf` to give it a description.
  const given = { anyOf: oneOf, ...(Array.isArray(allOf) && allOf.length === 1 && allOf[0]), ...own };
  // Beside `properties`, the alternatives usually say no more than which of them are required.
  if (given.properties) given.anyOf = undefined;
  return Object.fromEntries(
    Object.entries(keywordsSchema.shape).flatMap(([name, rule]) =>
      given[name] !== undefined && rule.safeParse(given[name]).success ? [[name, given[name]]] : [],
    ),
  );
}
