/**
 * The JSON schemas that a constrained model's replies are held to. They fix the order of the keys, so the answer comes
 * first, and bound every string, or the first would take all the room. They say nothing of what is true.
 */
import type { Json } from '@temperkit/core';

export type Shape = { readonly [keyword: string]: Json };

export const MAX_FINER = 8;
export const CONCEPT_LENGTH = 60;
export const QUESTION_LENGTH = 300;

/** A string that reaches its bound was closed by the schema, not by the model. It may since have lost a closing space. */
export const isCutOff = (text: string, bound: number): boolean => text.length >= bound - 1;

const text = (maxLength: number, minLength = 1): Shape => ({ type: 'string', minLength, maxLength });
const list = (items: Shape, minItems: number, maxItems: number): Shape => ({
  type: 'array',
  items,
  minItems,
  maxItems,
});
const object = (properties: Record<string, Shape>): Shape => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

export const FINER_SHAPE = object({ finer: list(text(CONCEPT_LENGTH), 0, MAX_FINER) });

export function questionShape(passages: number, hops: number): Shape {
  const step = object({ passage: { type: 'integer', minimum: 1, maximum: passages }, query: text(80) });
  return object({ answer: text(60), steps: list(step, hops, hops), question: text(QUESTION_LENGTH) });
}

export const CODE_SHAPE = object({
  solution: text(3000),
  test: text(3000),
  example_test: text(500, 0),
  stub: text(200),
  prompt: text(1500),
});
