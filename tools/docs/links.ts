import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Token } from 'marked';
import { tokensOf } from './pages.ts';

/** Outside links are not fetched, so only their form is checked. */
const OUTSIDE = /^(https:\/\/[\w-]+(\.[\w-]+)+|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?)([/?#]\S*)?$/;

const plainTextOf = (token: Token): string =>
  'tokens' in token && token.tokens ? token.tokens.map(plainTextOf).join('') : token.raw;

/** As GitHub makes them, which numbers a heading that recurs. */
export function anchorsOf(markdown: string): string[] {
  const slugs = tokensOf(markdown)
    .filter(({ type }) => type === 'heading')
    .map((heading) => plainTextOf(heading).toLowerCase())
    .map((title) => title.replace(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-'));
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function targetsOf(token: Token): string[] {
  if (token.type === 'link' || token.type === 'image' || token.type === 'def') return [token.href];
  if (token.type !== 'html') return [];
  return [...token.raw.matchAll(/\b(?:href|src|srcset)=["']([^"']*)/g)].map(([, target = '']) => target);
}

function resolves(target: string, file: string): boolean {
  if (/^([a-z]+:|\/)/i.test(target)) return OUTSIDE.test(target);
  const [path = '', anchor] = target.split('#').map(decodeURIComponent);
  const found = path ? join(dirname(file), path) : file;
  if (!target || !existsSync(found)) return false;
  if (anchor === undefined) return true;
  const page = statSync(found).isDirectory() ? join(found, 'README.md') : found;
  return page.endsWith('.md') && existsSync(page) && anchorsOf(readFileSync(page, 'utf8')).includes(anchor);
}

export function brokenLinksIn(file: string): string[] {
  const tokens = tokensOf(readFileSync(file, 'utf8'));
  // A link whose label has no definition, or whose address has a space, is left as text.
  const unparsed = tokens.flatMap((token) =>
    token.type === 'text' && !token.tokens ? (token.raw.match(/\]\[[^\]]*\]|\]\([^)]*\)/g) ?? []) : [],
  );
  return [...new Set(tokens.flatMap(targetsOf))].filter((target) => !resolves(target, file)).concat(unparsed);
}
