import { createRandom, randomInt } from '@temperkit/core';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { fixture, localRuntime, VOCABULARY } from '../testing/fixtures.ts';
import { Guides } from './guide.ts';

const END = 0;

/** Id 0 ends a turn. */
function vocabularyOf(pieces) {
  const tokens = [Buffer.alloc(0), ...pieces.map((piece) => Buffer.from(piece))];
  const offsets = new Uint32Array(tokens.length + 1);
  for (const [id, { length }] of tokens.entries()) offsets[id + 1] = offsets[id] + length;
  const strictly = new TextDecoder('utf-8', { fatal: true });
  return {
    spellings: { bytes: Buffer.concat(tokens), offsets },
    decode: (ids) => strictly.decode(Buffer.concat(ids.map((id) => tokens[id]))),
  };
}

const WORDS = ['{"', '":', '": "', '",', '"}', '"}]}', 'reason', 'score', 'true', 'null', '10', '.5', '\\u', 'é', '[['];
const { spellings, decode } = vocabularyOf([...Array.from({ length: 256 }, (_, byte) => [byte]), ...WORDS]);
const guides = new Guides();
const open = (schema, maxTokens, prompt = [1], context = 1000) =>
  guides.open({ prompt, maxTokens, seed: 0, constraint: { schema, spellings, start: 1, closing: [END] } }, context);

function admits(schema, text) {
  const guide = open(schema, 500);
  const tokens = [1];
  return [...[...Buffer.from(text)].map((byte) => byte + 1), END].every(
    (token) => guide(tokens).includes(token) && tokens.push(token),
  );
}

const entry = z.object({
  reason: z.string().min(2).max(9),
  score: z.int().min(0).max(10),
  sure: z.boolean().optional(),
});
const SCHEMAS = [
  z.toJSONSchema(z.object({ scores: z.array(entry).min(1).max(3), best: entry.nullable() }), { reused: 'ref' }),
  z.toJSONSchema(z.tuple([z.enum(['a"b', 'é']), z.number().gt(-0.25).lt(0.1)], z.null())),
  { properties: { a: { const: { b: [1] } }, b: false, c: { type: ['string', 'null'] } }, required: ['d'] },
  { type: 'object', additionalProperties: { type: 'integer', enum: [1, 1.5, 'x', 12] } },
  { type: 'array', minItems: 2, maxItems: 2 },
  { type: 'number' },
  {},
];

describe('a guide', () => {
  test.each(SCHEMAS)('leads any walk to JSON that Ajv accepts, within the limit: schema %#', (schema) => {
    const fits = new Ajv2020({ strict: false }).compile(schema);
    const random = createRandom(1);
    const texts = new Set();
    for (let walk = 0; walk < 30; walk++) {
      const limit = randomInt(random, 32, 70);
      const guide = open(schema, limit);
      const tokens = [1];
      while (tokens.at(-1) !== END) {
        const allowed = guide(tokens);
        if (random() < 0.1) expect(open(schema, limit + 1 - tokens.length, tokens)(tokens)).toEqual(allowed);
        tokens.push(allowed[randomInt(random, 0, allowed.length - 1)]);
      }
      const text = decode(tokens.slice(1));
      expect(tokens.length - 1).toBeLessThanOrEqual(limit);
      expect(fits(JSON.parse(text)), text).toBe(true);
      texts.add(text);
    }
    expect(texts.size).toBeGreaterThan(8);
  });

  test('when lenient, enforces what it can of any schema, and lets a token run on into the suffix', () => {
    const schema = {
      type: 'object',
      properties: {
        id: { type: 'string', pattern: '^a', format: 'uuid' },
        kind: { oneOf: [{ const: 1 }, { allOf: [{ $ref: '#/$defs/flag' }] }] },
        size: { type: 'integer', exclusiveMinimum: true },
        child: { $ref: '#' },
      },
      anyOf: [{ required: ['id'] }],
      $defs: { flag: { type: 'boolean' } },
    };
    const constraint = { schema, lenient: true, suffix: ']}', spellings, start: 1, closing: [END] };
    const allowedAfter = (text) => {
      const prompt = [1, ...[...Buffer.from(text)].map((byte) => byte + 1)];
      return guides.open({ prompt, maxTokens: 50, seed: 0, constraint }, 1000)(prompt);
    };
    expect(allowedAfter('{"id":"b","kind":true,"size":0,"child":{"x":[]}}]}')).toEqual([END]);
    expect(allowedAfter('{"id":"b')).toContain(257 + WORDS.indexOf('"}]}'));
    expect(allowedAfter('{}')).not.toContain(END);
    for (const text of ['{"id":1', '{"kind":2', '{"size":"'])
      expect(() => allowedAfter(text)).toThrow('allows nothing');
  });

  test('admits exactly the numbers within bounds', () => {
    const random = createRandom(2);
    for (let round = 0; round < 8; round++) {
      const minimum = randomInt(random, -1500, 1500) / 100;
      const exclusiveMaximum = minimum + randomInt(random, 1, 1500) / 100;
      const near = [minimum, exclusiveMaximum, 0, 10].flatMap((edge) => [-1, -0.01, 0, 0.01, 1].map((by) => edge + by));
      for (const text of near.map((value) => String(Number(value.toFixed(2))))) {
        const isWithin = Number(text) >= minimum && Number(text) < exclusiveMaximum;
        expect(admits({ type: 'number', minimum, exclusiveMaximum }, text), text).toBe(isWithin);
      }
    }
  });

  test.each([
    ['{"scores": [{"reason": "é😀\\n\\u00e9", "score": 10, "sure": true}], "best": null}', true],
    ['{"scores":[{"reason":"123456789","score":0}],"best":{"reason":"ab","score":7}}', true],
    ['{"scores":[{"reason":"1234567890","score":0}],"best":null}', false],
    ['{"scores":[{"reason":"ab","score":11}],"best":null}', false],
    ['{"scores":[],"best":null}', false],
  ])('given %s says %s', (text, verdict) => expect(admits(SCHEMAS[0], text)).toBe(verdict));

  test('counts the room that it needs in tokens, not bytes', () => {
    const schema = { type: 'object', properties: { reason: { const: true } }, required: ['reason'] };
    expect(decode(open(schema, 6)([1]))).toBe('{"');
    expect(() => open(schema, 5)).toThrow('takes 6 tokens, but the limit is 5');
    expect(() => open(schema, 50, [1], 4)).toThrow("the model's context has room for 3");
    expect(() => open(schema, 50, [1, 2])).toThrow('allows nothing after prompt[1]');
  });

  test.each([
    [{ properties: { a: { type: 'string', pattern: '^a' } } }, 'at #/properties/a uses "pattern"'],
    [{ items: { oneOf: [] } }, 'at #/items uses "oneOf"'],
    [{ enum: ['a'], minLength: 2 }, 'has "minLength" beside "enum"'],
    [{ items: { $ref: '#' } }, '"$ref" to # is recursive'],
    [{ $ref: 'other.json' }, 'names nothing'],
    [{ type: 'text' }, 'type is "text"'],
    [{ type: 'integer', minimum: 0.2, maximum: 0.8 }, 'No JSON'],
    [{ type: 'array', minItems: 3, maxItems: 2 }, 'No JSON'],
    [{ type: 'string', minLength: 1e9 }, 'over 100000 bytes'],
  ])('refuses %j', (schema, message) => expect(() => open(schema, 50)).toThrow(message));
});

describe('a constrained sample', () => {
  const small = vocabularyOf([...'{}[]":, 0123456789abcdefghijklmnopqrstuvwxyz', ...WORDS]);
  const constraint = {
    schema: z.toJSONSchema(entry),
    spellings: small.spellings,
    start: 3,
    opening: [VOCABULARY - 1],
    closing: [VOCABULARY - 2, END],
  };
  const request = { prompt: [5, 6, 7], maxTokens: 22, seed: 1, stop: [END], constraint };

  test.each([0, 0.8])(
    'fits, is scored as if unconstrained, and survives a pause at temperature %d',
    async (temperature) => {
      const model = await localRuntime().open({ base: fixture('llama') });
      const free = { ...request, constraint: undefined };
      const [whole, beside] = await Promise.all([model.sample({ ...request, temperature }), model.sample(free)]);
      expect(beside).toEqual(await model.sample(free));
      expect(whole.stopReason).toBe('stop');
      expect([whole.tokens[0], ...whole.tokens.slice(-2)]).toEqual([...constraint.opening, ...constraint.closing]);
      expect(entry.safeParse(JSON.parse(small.decode(whole.tokens.slice(1, -2)))).success).toBe(true);
      const scores = await model.score({ tokens: [...request.prompt, ...whole.tokens], temperature: temperature || 1 });
      expect(whole.logprobs).toEqual([...scores.slice(2)]);
      for (let cut = 0; cut < whole.tokens.length; cut++) {
        const prompt = [...request.prompt, ...whole.tokens.slice(0, cut)];
        const rest = await model.sample({ ...request, temperature, prompt, maxTokens: request.maxTokens - cut });
        expect(rest.tokens).toEqual(whole.tokens.slice(cut));
      }
    },
  );

  test.each([
    [{ closing: [3] }, 'closing must end with a token of "stop"'],
    [{ start: 4 }, 'start is 4'],
    [{ spellings }, "more tokens than the model's 67"],
    [{ schema: { const: 'Z' } }, 'cannot spell'],
  ])('is refused by itself when its constraint is wrong: %#', async (change, message) => {
    const model = await localRuntime().open({ base: fixture('llama') });
    const sound = model.sample(request);
    await expect(model.sample({ ...request, constraint: { ...constraint, ...change } })).rejects.toThrow(message);
    expect((await sound).stopReason).toBe('stop');
  });
});
