import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDatasetAddress, isDatasetAddress, parseDatasetAddress, withDefaultSplit } from './address.ts';

const SET = 'hf://datasets/acme/sums';

test.for([
  ['', {}],
  ['/', {}],
  ['?split=test&config=en-GB', { config: 'en-GB', split: 'test' }],
  ['@v1.0/data/a b.csv', { revision: 'v1.0', path: 'data/a b.csv' }],
  ['@refs/pr/3/a.csv', { revision: 'refs/pr/3', path: 'a.csv' }],
  ['@refs/convert/parquet/**/*.parquet', { revision: 'refs/convert/parquet', path: '**/*.parquet' }],
  ['@refs%2Fconvert%2Fparquet', { revision: 'refs/convert/parquet' }],
  ['@~parquet?config=a', { revision: 'refs/convert/parquet', config: 'a' }],
])('reads %j', ([rest, parts]) => {
  expect(parseDatasetAddress(SET + rest)).toEqual({ name: 'acme/sums', revision: 'main', ...parts });
});

test.for([
  ['hf://acme/sums', 'Write hf://datasets/OWNER/NAME'],
  ['hf://datasets/sums', 'Write hf://datasets/OWNER/NAME'],
  ['hf://datasets/acme/sums:test', 'Write hf://datasets/OWNER/NAME'],
  ['hf://datasets/../sums', 'is not a data set'],
  [`${SET}@..%2Fmain`, 'is not a data set'],
  [`${SET}?subset=a`, '"subset=a" cannot be used'],
  [`${SET}?split=`, '"split=" cannot be used'],
  [`${SET}?split=train&split=test`, 'at most once'],
  [`${SET}/train.csv?split=test`, 'names both files and a split'],
])('refuses %s', ([address, message]) => {
  expect(isDatasetAddress(address)).toBe(true);
  expect(() => parseDatasetAddress(address)).toThrow(message);
});

test('a default split changes no path, no file and no split that is named', () => {
  expect(withDefaultSplit(`${SET}?config=a`, 'test')).toBe(`${SET}?config=a&split=test`);
  for (const file of ['hf/test.csv', `${SET}/train.csv`, `${SET}?split=train`])
    expect(withDefaultSplit(file, 'test')).toBe(file);
});

test('an address that is written reads back the same', () => {
  const word = fc.stringMatching(/^\w[\w.-]{0,8}$/);
  const text = fc.string({ minLength: 1, unit: 'grapheme' });
  const revision = fc.array(word, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
  const place = fc.oneof(fc.record({ path: word }), fc.record({ config: text, split: text }, { requiredKeys: [] }));
  fc.assert(
    fc.property(word, word, revision, place, (owner, name, revision, place) => {
      const address = { name: `${owner}/${name}`, revision, ...place };
      expect(parseDatasetAddress(formatDatasetAddress(address))).toEqual(address);
    }),
    { seed: 1 },
  );
});
