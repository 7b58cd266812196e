/** A model's patterns run in this process, so they go to RE2, which cannot be made to backtrack for ever. */
import { posix } from 'node:path';
import { InputError, type Sandbox } from '@temperkit/core';
import { RE2JS } from 're2js';
import { clip, linesOf } from '../text.ts';
import { decodeText } from './files.ts';

const MAX_MATCHES = 200;
const MAX_LINE_CHARS = 400;
const WILDCARDS = new Map([
  ['**/', '(?:.*/)?'],
  ['**', '.*'],
  ['*', '[^/]*'],
  ['?', '[^/]'],
]);

function globSource(glob: string): string {
  return glob.replace(/\*\*\/?|\{[^{}]*\}|\[[^[\]]+\]|./gsu, (token) => {
    const inner = token.slice(1, -1);
    if (inner && token.startsWith('{')) return `(?:${inner.split(',').map(globSource).join('|')})`;
    if (inner && token.startsWith('[')) return `[${inner.replace(/^!/, '^')}]`;
    return WILDCARDS.get(token) ?? RE2JS.quote(token);
  });
}

/** The files at or under `path` that fit a glob. One without a slash fits a name at any depth. */
async function filesUnder(sandbox: Sandbox, path = '.', glob = '*'): Promise<string[]> {
  const root = posix.join(path || '.', '/').replace(/^\.\/$/, '');
  const files = (await sandbox.listFiles()).filter((file) => `${file}/`.startsWith(root));
  if (root && files.length === 0) throw new InputError(`No files at ${path}. Give a path relative to the workspace.`);
  const matcher = RE2JS.compile(globSource(glob.includes('/') ? glob.replace(/^\.\//, '') : `**/${glob}`));
  return files.filter((file) => matcher.matches(file.slice(root.length)) || matcher.matches(file));
}

function listMatches(matches: readonly string[]): string {
  if (matches.length === 0) return 'No matches.';
  const more = matches.length > MAX_MATCHES ? ['[There are more. Narrow the search.]'] : [];
  return [...matches.slice(0, MAX_MATCHES), ...more].join('\n');
}

export async function findFiles(sandbox: Sandbox, glob: string, path?: string): Promise<string> {
  return listMatches(await filesUnder(sandbox, path, glob));
}

interface TextSearch {
  pattern: string;
  path?: string;
  glob?: string;
  ignoreCase?: boolean;
  namesOnly?: boolean;
  signal?: AbortSignal;
}

export async function findText(sandbox: Sandbox, search: TextSearch): Promise<string> {
  const pattern = RE2JS.compile(search.pattern, search.ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  const matches: string[] = [];
  for (const file of await filesUnder(sandbox, search.path, search.glob || undefined)) {
    search.signal?.throwIfAborted();
    for (const [index, line] of linesOf(decodeText(await sandbox.readFile(file)) ?? '').entries()) {
      if (!pattern.matcher(line).find()) continue;
      matches.push(search.namesOnly ? file : `${file}:${index + 1}:${clip(line, MAX_LINE_CHARS)}`);
      if (matches.length > MAX_MATCHES) return listMatches(matches);
      if (search.namesOnly) break;
    }
  }
  return listMatches(matches);
}
