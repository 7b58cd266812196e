/** Parts of the JSON schemas that hold a constrained judge to the protocol. */
import type { JsonSchema } from '@temperkit/core';

/** Every field is required, and they are written in this order. */
export const fields = (properties: Record<string, JsonSchema>): JsonSchema => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** Bounded, or a model that rambles would spend the whole reply on its first string. */
export const prose = (maxLength: number): JsonSchema => ({ type: 'string', minLength: 1, maxLength });

export const wholeNumber = (minimum: number, maximum: number): JsonSchema => ({ type: 'integer', minimum, maximum });
