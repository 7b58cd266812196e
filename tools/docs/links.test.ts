import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { ROOT } from '../release/workspace.ts';
import { brokenLinksIn } from './links.ts';
import { PAGES } from './pages.ts';

test('every link and image leads to a file, and to a heading in it', () => {
  expect(PAGES).toContain('docs/reference/api/README.md');
  expect(PAGES.flatMap((page) => brokenLinksIn(join(ROOT, page)).map((link) => `${page}: ${link}`))).toEqual([]);
});

const folder = mkdtempSync(join(tmpdir(), 'temperkit-links-'));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, 'guides'));
writeFileSync(join(folder, 'README.md'), '# Top\n\n## `rl.steps`, [twice](#top)\n\n## Top\n\n```sh\n# comment\n```\n');

function brokenIn(markdown) {
  writeFileSync(join(folder, 'guides/page.md'), markdown);
  return brokenLinksIn(join(folder, 'guides/page.md'));
}

test.each([
  '[a](../README.md#rlsteps-twice "Title")',
  '[a](..#top-1)',
  '[a][b]\n\n[b]: ../README.md',
  '[a](https://example.com/b#c), <http://127.0.0.1:8000/v1>',
  '`[a](gone.md)`',
])('%j passes', (markdown) => expect(brokenIn(markdown)).toEqual([]));

test.each([
  '[a](README.md)',
  '[a](../README.md#comment)',
  '[a](#top)',
  '[a]()',
  '[a](no such.md)',
  '![a](gone.png)',
  '<img src="gone.png">',
  '[a][b]',
  '[a][b]\n\n[b]: gone.md',
  '| a |\n| - |\n| [a](gone.md) |',
  '[a](/README.md)',
  '[a](https:/example.com)',
  '[a](http://example.com)',
])('%j fails', (markdown) => expect(brokenIn(markdown)).toHaveLength(1));
