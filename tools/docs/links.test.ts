import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../release/workspace.ts';

const proseOf = (file) => readFileSync(file, 'utf8').replace(/^```.*?^```/gms, '');
const anchorsOf = (file) =>
  [...proseOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test('every link between pages leads to a file, and to a heading in it', () => {
  const pages = execFileSync('git', ['ls-files', '-co', '--exclude-standard', '*.md'], { cwd: ROOT, encoding: 'utf8' });
  const links = pages
    .trim()
    .split('\n')
    .flatMap((page) =>
      [...proseOf(join(ROOT, page)).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
        page,
        path,
        anchor,
      })),
    );
  const broken = links.filter(({ page, path, anchor }) => {
    const target = path ? join(ROOT, dirname(page), path) : join(ROOT, page);
    if (!existsSync(target)) return true;
    return anchor && !anchorsOf(target.endsWith('.md') ? target : join(target, 'README.md')).includes(anchor);
  });
  expect(links.length).toBeGreaterThan(100);
  expect(broken).toEqual([]);
});
