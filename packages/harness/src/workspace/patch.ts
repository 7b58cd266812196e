import { at, InputError, type Sandbox, TemperkitError } from '@temperkit/core';
import { linesOf } from '../text.ts';
import { readText } from './files.ts';
import { type Hunk, parsePatch } from './patch-format.ts';
import { shellPath } from './shell.ts';

/** An exact match anywhere is preferred to one that ignores spaces at the ends of lines. */
const LENIENCIES = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

/** Each line keeps its own ending, since a file may mix them. */
interface Line {
  text: string;
  ending: string;
}

function locate(path: string, lines: readonly Line[], wanted: readonly string[], from: number): number {
  for (const relax of LENIENCIES) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, offset) => relax(line) === relax(at(lines, start + offset).text))) return start;
    }
  }
  throw new InputError(`Nothing was changed: ${path} does not have these lines there:\n${wanted.join('\n')}`);
}

function applyHunks(path: string, text: string, hunks: readonly Hunk[]): string {
  const byteOrderMark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const endings = text.match(/\r?\n/g) ?? [];
  let lines = linesOf(text.slice(byteOrderMark.length)).map(
    (line, index): Line => ({ text: line, ending: endings[index] ?? endings.at(-1) ?? '\n' }),
  );
  let cursor = 0;
  for (const hunk of hunks) {
    for (const anchor of hunk.anchors) cursor = locate(path, lines, [anchor], cursor) + 1;
    const before = hunk.lines.filter(({ mark }) => mark !== '+').map((line) => line.text);
    const atEnd = hunk.atEnd || (before.length === 0 && hunk.anchors.length === 0);
    const start = locate(path, lines, before, atEnd ? Math.max(cursor, lines.length - before.length) : cursor);
    const after: Line[] = [];
    let source = start;
    for (const { mark, text: added } of hunk.lines) {
      // A new line ends like the one that it replaces or follows.
      if (mark === '+') after.push({ text: added, ending: lines[Math.max(source - 1, 0)]?.ending ?? '\n' });
      else if (mark === '-') source++;
      else after.push(at(lines, source++));
    }
    lines = [...lines.slice(0, start), ...after, ...lines.slice(source)];
    cursor = start + after.length;
  }
  const endsOpen = text !== '' && !text.endsWith('\n');
  const written = lines.map((line, index) => line.text + (endsOpen && index === lines.length - 1 ? '' : line.ending));
  return byteOrderMark + written.join('');
}

/** Works out every file before it writes one, so a patch that does not fit changes nothing. */
export async function applyPatch(sandbox: Sandbox, patch: string, signal?: AbortSignal): Promise<string> {
  const outcome = new Map<string, string | null>();
  for (const change of parsePatch(patch)) {
    const { path } = change;
    if (change.kind === 'add') {
      outcome.set(path, change.lines.map((line) => `${line}\n`).join(''));
    } else if (outcome.get(path) === null) {
      throw new InputError(`Nothing was changed: the patch uses ${path} after deleting it.`);
    } else if (change.kind === 'delete') {
      if (!outcome.has(path)) await sandbox.readFile(path);
      outcome.set(path, null);
    } else {
      const text = applyHunks(path, outcome.get(path) ?? (await readText(sandbox, path)), change.hunks);
      outcome.set(path, null).set(change.moveTo ?? path, text);
    }
  }
  // Writes come first, so that a move whose write fails keeps its source.
  for (const [path, text] of outcome) if (text !== null) await sandbox.writeFile(path, text);
  for (const [path, text] of outcome) {
    if (text !== null) continue;
    const { exitCode, stderr } = await sandbox.exec(`rm -f ${shellPath(path)}`, { signal });
    if (exitCode !== 0) throw new TemperkitError(`The patch was written, but ${path} was not deleted: ${stderr}`);
  }
  return [...outcome].map(([path, text]) => `${text === null ? 'Deleted' : 'Wrote'} ${path}.`).join('\n');
}
