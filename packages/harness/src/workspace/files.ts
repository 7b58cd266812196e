import { InputError, type Sandbox } from '@temperkit/core';
import { linesOf } from '../text.ts';

const DEFAULT_LINES = 1000;

/** `undefined` for a binary file, which decoding and writing back would damage. */
export function decodeText(contents: string | Uint8Array): string | undefined {
  if (typeof contents === 'string') return contents;
  if (contents.includes(0)) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(contents);
  } catch {
    return undefined;
  }
}

export async function readText(sandbox: Sandbox, path: string): Promise<string> {
  const text = decodeText(await sandbox.readFile(path));
  if (text === undefined) throw new InputError(`${path} is not UTF-8 text. Use the shell for it.`);
  return text;
}

/** Numbered lines, counted from 1, or from the end if `first` is negative. */
export async function readLines(sandbox: Sandbox, path: string, first = 1, count = DEFAULT_LINES): Promise<string> {
  const lines = linesOf(await readText(sandbox, path));
  if (lines.length === 0) return `${path} is empty.`;
  if (first > lines.length) throw new InputError(`${path} ends at line ${lines.length}.`);
  const start = Math.max(0, first < 0 ? lines.length + first : first - 1);
  const shown = lines.slice(start, start + count).map((line, index) => `${start + index + 1}\t${line}`);
  const end = start + shown.length;
  if (end < lines.length) shown.push(`[Lines ${end + 1} to ${lines.length} are not shown.]`);
  return shown.join('\n');
}

export async function writeText(sandbox: Sandbox, path: string, text: string): Promise<string> {
  await sandbox.writeFile(path, text);
  return `Wrote ${path}.`;
}

/** Replaces text that occurs exactly once, or with `all` wherever it occurs. */
export async function replaceText(
  sandbox: Sandbox,
  path: string,
  { from, to, all = false }: { from: string; to: string; all?: boolean },
): Promise<string> {
  if (from === '') throw new InputError('The text to replace is empty. Quote part of the file.');
  if (from === to) throw new InputError('The old and the new text are the same.');
  const text = await readText(sandbox, path);
  // The model is shown lines without their endings, so it cannot know that they are CRLF.
  const crlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const inFileStyle = (part: string): string => (crlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const pieces = text.split(inFileStyle(from));
  const found = pieces.length - 1;
  if (found === 0) throw new InputError(`${path} does not contain that text. Read the file and quote it exactly.`);
  if (found > 1 && !all) throw new InputError(`${path} contains that text ${found} times. Quote more around it.`);
  await sandbox.writeFile(path, pieces.join(inFileStyle(to)));
  return `Replaced ${found} ${found === 1 ? 'occurrence' : 'occurrences'} in ${path}.`;
}
