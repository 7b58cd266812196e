import { expect, it } from 'vitest';
import { z } from 'zod';
import { isRecord, jsonLines, sortedJson, tryParseJson } from './json.ts';

it('tells objects from lists and null', () => {
  expect([{}, [], null, 'a'].map(isRecord)).toEqual([true, false, false, false]);
});

it('parses JSON, or returns undefined', () => {
  expect(['null', '[1]', '{"a":', ''].map((text) => tryParseJson(text))).toEqual([null, [1], undefined, undefined]);
  const schema = z.object({ a: z.int().default(1) });
  expect(['{}', '{"a":"x"}'].map((text) => tryParseJson(text, schema))).toEqual([{ a: 1 }, undefined]);
});

it('sorts keys at every depth, and never a list', () => {
  expect(sortedJson({ b: [2, { d: 1, c: 1 }], a: null })).toBe('{"a":null,"b":[2,{"c":1,"d":1}]}');
});

it('ends every line', () => {
  expect(jsonLines([{ a: 1 }, 'b'])).toBe('{"a":1}\n"b"\n');
});
