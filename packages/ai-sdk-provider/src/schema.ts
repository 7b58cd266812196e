/**
 * The AI SDK writes zod's schemas in JSON Schema's draft 7. This says the same in the keywords that the sampler
 * enforces, wherever that is exact. Whatever is left is refused there, by name.
 */
import { isRecord, type Json, type JsonSchema, sortedJson } from '@temperkit/core';

const isSchema = (value: Json | undefined): value is JsonSchema => isRecord(value);
const listOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);

/** The values that an object's required property may have, if it lists them. */
function tagsOf(branch: Json, key: string): readonly Json[] {
  if (!isSchema(branch) || branch.type !== 'object' || !listOf(branch.required).includes(key)) return [];
  const property = isSchema(branch.properties) ? branch.properties[key] : undefined;
  if (!isSchema(property)) return [];
  return property.const === undefined ? listOf(property.enum) : [property.const];
}

/** No value fits two branches of a discriminated union, so there `oneOf` is `anyOf`. */
function isDiscriminated(branches: readonly Json[]): boolean {
  const [first] = branches;
  return listOf(isSchema(first) ? first.required : []).some((key) => {
    const tags = branches.map((branch) => tagsOf(branch, String(key)).map((tag) => sortedJson(tag)));
    return tags.every(({ length }) => length > 0) && new Set(tags.flat()).size === tags.flat().length;
  });
}

function respell(schema: JsonSchema): JsonSchema {
  const { items, additionalItems = true, ...untupled } = schema;
  if (Array.isArray(items)) return respell({ ...untupled, prefixItems: items, items: additionalItems });
  const { oneOf, ...ununited } = schema;
  if (!schema.anyOf && oneOf && isDiscriminated(listOf(oneOf))) return respell({ ...ununited, anyOf: oneOf });
  const { propertyNames, ...unnamed } = schema;
  if (propertyNames && sortedJson(propertyNames) === '{"type":"string"}') return respell(unnamed);
  // Draft 7 ignores what stands beside a `$ref`, so one with a description is wrapped.
  const { allOf, ...unwrapped } = schema;
  const [only, other] = listOf(allOf);
  const isWrapped = !schema.$ref && other === undefined && isSchema(only) && Object.keys(only).join() === '$ref';
  return isWrapped ? { ...unwrapped, ...only } : schema;
}

const mapValues = (object: JsonSchema, change: (value: Json, key: string) => Json): JsonSchema =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const NAMED_SCHEMAS = ['properties', 'definitions', '$defs'];
const SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf'];

const within = (value: Json): Json =>
  Array.isArray(value) ? value.map(within) : isSchema(value) ? enforceable(value) : value;

export function enforceable(schema: JsonSchema): JsonSchema {
  return mapValues(respell(schema), (value, keyword) => {
    if (NAMED_SCHEMAS.includes(keyword) && isSchema(value)) return mapValues(value, within);
    return SCHEMAS.includes(keyword) ? within(value) : value;
  });
}
