/** Markup that writes `7` for both the number and the string leaves the tool's schema to say which it is. */
import { isRecord } from '@temperkit/core';
import { literalOf } from '../python/literal.ts';
import type { Value } from '../python/values.ts';

const DEEPEST = 8;

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'bigint') return 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** The types that a schema allows. None if it does not say. */
function typesOf(schema: unknown, root: unknown, depth = 0): string[] {
  if (!isRecord(schema) || depth > DEEPEST) return [];
  const { type, enum: choices, $ref, anyOf, oneOf, allOf } = schema;
  if (type !== undefined)
    return [type, schema.nullable ? 'null' : []].flat().map((name) => (name === 'integer' ? 'number' : String(name)));
  if (Array.isArray(choices)) return choices.map(typeOf);
  if ('const' in schema) return [typeOf(schema.const)];
  const path = typeof $ref === 'string' ? $ref.split('/').slice(1) : undefined;
  const named = path?.reduce((place, key) => (isRecord(place) ? place[key] : undefined), root);
  return [named, anyOf, oneOf, allOf].flat().flatMap((option) => typesOf(option, root, depth + 1));
}

/** Text that is no value of the parameter's type stays a string, for the tool to refuse. */
export function typedValue(text: string, key: string, parameters: unknown): Value {
  const { properties, additionalProperties } = isRecord(parameters) ? parameters : ({} as Record<string, unknown>);
  const types = typesOf((isRecord(properties) && properties[key]) || additionalProperties, parameters);
  const value = literalOf(text);
  if (value === undefined || typeof value === 'string') return text;
  return types.includes('string') && !types.includes(typeOf(value)) ? text : value;
}
