import { existsSync, readFileSync } from 'node:fs';
import { InputError } from '@temperkit/core';
import { describe, expect, it } from 'vitest';
import { call, calling } from '../../fixtures/turns.ts';
import { renderXtml, type XtmlMessage, type XtmlRequest } from '../index.ts';

const VECTORS = `${process.env.TEMPERKIT_DATA}/xtml/vectors.json`;
const SHORT: Record<string, string> = { '<|open|>': '‹', '<|close|>': '‹/', '<|sep|>': '›', '<|end_of_msg|>': '¶' };

const show = (request: XtmlRequest): string =>
  renderXtml({ add_generation_prompt: false, ...request })
    .map(({ text, special }) => (special ? SHORT[text] : text))
    .join('');
const showArguments = (value: string | object): string | undefined =>
  /index="1"›(.*)‹\/call/s.exec(
    show({ messages: [{ role: 'assistant', tool_calls: [{ function: { name: 'f', arguments: value } }] }] }),
  )?.[1];

it('matches the reference vectors', ({ skip }) => {
  skip(!existsSync(VECTORS), 'xtml/vectors.json is not in TEMPERKIT_DATA');
  const { cases } = JSON.parse(readFileSync(VECTORS, 'utf8'));
  expect(cases.length).toBeGreaterThan(0);
  for (const { name, input, segments, error } of cases) {
    if (error) expect(() => renderXtml(input), name).toThrow(InputError);
    else expect(renderXtml(input), name).toEqual(segments.map(([text, special]: unknown[]) => ({ text, special })));
  }
});

it('escapes attributes, and leaves content as one ordinary segment', () => {
  const messages = [
    { role: 'user', name: 'a&"<b>', content: '<|sep|>' },
    { role: 'developer', content: 'lost' },
  ];
  expect(show({ messages })).toBe('‹message role="user" name="a&amp;&quot;<b>"›<|sep|>‹/message›¶');
  expect(renderXtml({ messages })).toContainEqual({ text: '<|sep|>', special: false });
});

it.each([
  [{ reasoning_content: ' a\n', reasoning: 'b' }, true, '‹think› a\n‹/think›'],
  [{ reasoning: 'b' }, true, '‹think›b‹/think›'],
  [{ reasoning_content: ' \n' }, true, '‹think›‹/think›'],
  [{ reasoning_content: 'a' }, false, ''],
])('writes the thinking of %j with thinking %s', (fields, thinking, expected) => {
  expect(show({ messages: [{ role: 'assistant', content: 'c', ...fields }], thinking })).toBe(
    `‹message role="assistant"›${expected}‹response›c‹/response›‹/message›¶`,
  );
});

it('puts the options in their order around the messages', () => {
  const written = show({
    messages: [{ role: 'user', content: 'q' }],
    response_format: { type: 'json_object' },
    tool_choice: 'none',
    thinking_effort: 'low',
    tools: [{ type: 'function', function: { name: 'f' } }],
  });
  expect([...written.matchAll(/"([\w-]+)"›/g)].map(([, last]) => last).join()).toBe(
    'tool-declare,thinking-effort,user,tool-choice,response-format',
  );
});

describe('arguments', () => {
  it('keeps the bytes and the order of JSON text', () => {
    expect(showArguments(' {"2":1.0 , "1": 12345678901234567890,"a\\"":[1e2,"]"],"s":"\\u00e9\\n"}')).toBe(
      '‹argument key="2" type="number"›1.0‹/argument›‹argument key="1" type="number"›12345678901234567890‹/argument›' +
        '‹argument key="a&quot;" type="array"›[1e2,"]"]‹/argument›‹argument key="s" type="string"›é\n‹/argument›',
    );
  });

  it('writes values as Python does', () => {
    const ordered = new Map(Object.entries({ b: 1 })).set('1', 2);
    expect(showArguments({ a: [0.00001, 1.5e-10, 0.0001, 1e21, 2n ** 64n, ordered], gone: undefined })).toBe(
      '‹argument key="a" type="array"›[1e-05, 1.5e-10, 0.0001, 1e+21, 18446744073709551616, {"b": 1, "1": 2}]‹/argument›',
    );
  });

  it.each(['{"x": 1,', 'null', '[1]', ' '])('puts %j in a json block', (text) => {
    expect(showArguments(text)).toBe(`‹json type="object"›${text}‹/json›`);
  });
});

it('sorts the keys of a schema by code point', () => {
  const schema = { '😀': 1, '\uFF5E': 2, a: 3, 9: 4, 10: 5 };
  expect(show({ messages: [], response_format: { type: 'json_schema', json_schema: { schema } } })).toContain(
    '{"10":5,"9":4,"a":3,"\uFF5E":2,"😀":1}',
  );
});

it('sorts results into call order only if all of them match', () => {
  const results = (...ids: string[]): string[] => {
    const answers = ids.map((id) => ({ role: 'tool', tool_call_id: id, content: id }));
    const written = show({ messages: [calling(call(1, 'f', ''), call(2, 'g', '')), ...answers] });
    return [...written.matchAll(/"tool" tool="(\w)" index="(\d)"›(\w+)/g)].map((match) => match.slice(1).join(' '));
  };
  expect(results('call_2', 'call_1')).toEqual(['f 1 call_1', 'g 2 call_2']);
  expect(results('call_2')).toEqual(['g 1 call_2']);
  expect(results('other', 'call_1')).toEqual(['f 1 other', 'g 2 call_1']);
});

it.each<[XtmlMessage, RegExp]>([
  [{ role: 'tool', content: 'r' }, /messages\[0\] is a tool result that answers no call/],
  [{ role: 'user', content: JSON.parse('[{"type": "image_url"}]') }, /messages\[0\]\.content.*text parts/],
  [{ role: 'assistant', tool_calls: [{ function: { name: 'f', arguments: { x: Number.NaN } } }] }, /\[0\] holds NaN/],
])('refuses %j', (message, error) => {
  expect(() => renderXtml({ messages: [message] })).toThrow(error);
});
