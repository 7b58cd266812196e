import { sum } from '@temperkit/core';
import { expect, test } from 'vitest';
import { read, WRITTEN_PAGES } from './pages.ts';

test('the README and the written pages total at most 17,000 words, as `wc -w` counts them', () => {
  const counts = Object.fromEntries(WRITTEN_PAGES.map((page) => [page, read(page).match(/\S+/g).length]));
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(['README.md', 'docs/guides/install.md']));
  expect(sum(Object.values(counts)), JSON.stringify(counts, null, 1)).toBeLessThanOrEqual(17_000);
});
