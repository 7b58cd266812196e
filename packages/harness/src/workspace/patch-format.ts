/** The patch language of Codex's `apply_patch`, in which hunks are placed by their text and not by line numbers. */
import { posix } from 'node:path';
import { at, InputError } from '@temperkit/core';
import { linesOf } from '../text.ts';

export interface Hunk {
  /** Lines to pass, in order, before looking for the hunk. */
  anchors: string[];
  lines: { mark: string; text: string }[];
  atEnd: boolean;
}

export type FileChange =
  | { kind: 'add'; path: string; lines: string[] }
  | { kind: 'delete'; path: string }
  | { kind: 'update'; path: string; moveTo?: string; hunks: Hunk[] };

export const PATCH_GUIDE = `A patch looks like this, with paths relative to the workspace:
*** Begin Patch
*** Add File: new.txt
+each line of the new file
*** Update File: old.txt
@@ an earlier line to search from (optional)
 an unchanged line, after a space
-a line to remove
+a line to add
*** Delete File: unwanted.txt
*** End Patch
To rename a file, put "*** Move to: path" below its Update line.`;

function pathAfter(prefix: string, line: string): string | undefined {
  if (!line.startsWith(prefix)) return undefined;
  const path = posix.normalize(line.slice(prefix.length).trim());
  if (/^(\/|\.\.?(\/|$))/.test(path)) throw new InputError(`"${line}" must name a file inside the workspace.`);
  return path;
}

function startChange(line: string): FileChange | undefined {
  const added = pathAfter('*** Add File:', line);
  if (added) return { kind: 'add', path: added, lines: [] };
  const deleted = pathAfter('*** Delete File:', line);
  if (deleted) return { kind: 'delete', path: deleted };
  const updated = pathAfter('*** Update File:', line);
  return updated ? { kind: 'update', path: updated, hunks: [] } : undefined;
}

/** Adds a line to a change, and says whether it belongs there. */
function extendChange(change: FileChange, line: string): boolean {
  if (change.kind === 'delete') return false;
  if (change.kind === 'add') {
    if (line.startsWith('+')) change.lines.push(line.slice(1));
    return line.startsWith('+');
  }
  const moveTo = pathAfter('*** Move to:', line);
  if (moveTo) {
    change.moveTo = moveTo;
    return true;
  }
  const { hunks } = change;
  const isHeader = line.startsWith('@@');
  if (hunks.length === 0 || (isHeader && hunks.at(-1)?.lines.length))
    hunks.push({ anchors: [], lines: [], atEnd: false });
  const hunk = at(hunks, hunks.length - 1);
  if (isHeader) {
    if (line.slice(2).trim()) hunk.anchors.push(line.replace(/^@@ ?/, ''));
  } else if (line.trimEnd() === '*** End of File') hunk.atEnd = true;
  else if (/^([ +-]|$)/.test(line)) hunk.lines.push({ mark: line[0] ?? ' ', text: line.slice(1) });
  else return false;
  return true;
}

export function parsePatch(patch: string): FileChange[] {
  const lines = linesOf(patch.trim());
  if (lines[0]?.trim() !== '*** Begin Patch' || lines.at(-1)?.trim() !== '*** End Patch') {
    throw new InputError('A patch starts with the line "*** Begin Patch" and ends with "*** End Patch".');
  }
  const changes: FileChange[] = [];
  for (const [index, line] of lines.slice(1, -1).entries()) {
    const started = startChange(line);
    const current = changes.at(-1);
    if (started) changes.push(started);
    else if (!current || !extendChange(current, line)) {
      throw new InputError(`Line ${index + 2} of the patch does not belong there: ${line}\n${PATCH_GUIDE}`);
    }
  }
  if (changes.length === 0) throw new InputError(`The patch names no file.\n${PATCH_GUIDE}`);
  return changes;
}
