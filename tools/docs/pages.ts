/** The repository's Markdown files, and what they hold. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { ROOT } from '../release/workspace.ts';

export const REFERENCE = 'docs/reference';

const listing = execFileSync('git', ['ls-files', '-zco', '--exclude-standard'], { cwd: ROOT, encoding: 'utf8' });

/** Paths from the root, with those that are not yet added. */
export const FILES = listing
  .split('\0')
  .filter((path) => path && existsSync(join(ROOT, path)))
  .sort();

export const PAGES = FILES.filter((path) => path.endsWith('.md'));

/** The README, and the pages of docs/ that are not generated. */
export const WRITTEN_PAGES = PAGES.filter((page) => /^(README|docs\/)/.test(page) && !page.startsWith(`${REFERENCE}/`));

export const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

/** In the order of the page, with those inside lists, quotes and tables. */
export function tokensOf(markdown: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}
