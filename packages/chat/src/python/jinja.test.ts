import { expect, it } from 'vitest';
import { compileJinja } from './jinja.ts';
import { literalOf } from './literal.ts';

const d = literalOf(
  String.raw`{"2": [1.0, 1e16, 0.00001, 12345678901234567890], "1": ["it's", "'\"", "é\n\u00a0", null, true]}`,
);

// Each as Python's Jinja gives it.
it.each([
  [
    'd | string',
    String.raw`{'2': [1.0, 1e+16, 1e-05, 12345678901234567890], '1': ["it's", '\'"', 'é\n\xa0', None, True]}`,
  ],
  ["d['2'] | tojson", '[1.0, 1e+16, 1e-05, 12345678901234567890]'],
  ["{'a': [1], 'b': {}} | tojson(indent=2)", '{\n  "a": [\n    1\n  ],\n  "b": {}\n}'],
  ["'\\n a\\n'.strip('\\n') ~ '\\n b'.lstrip('\\n')", ' a b'],
  ["(d is iterable) | string ~ ({'a': 1} == {'a': 1}) | string ~ ('1' == 1) | string", 'TrueTrueFalse'],
  ["d.keys() | reject('in', ['2']) | join(',')", '1'],
  ['missing | trim ~ missing | items | list | length', '0'],
  ['range(5, 0, -2) | string', '[5, 3, 1]'],
])('%s', (expression, text) => expect(compileJinja(`{{ ${expression} }}`)({ d })).toBe(text));
