/** Verified attempts on disk: rows for SFT, and the same rows for a person to read. A reviewer may edit both at any time. */

import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import { InputError, jsonLines, type Message, type Reward, type ToolSpec, tryParseJson } from '@temperkit/core';

export interface SftRow {
  id: string;
  task: string;
  reward: Reward;
  messages: readonly Message[];
  tools?: readonly ToolSpec[];
}

export interface SftFile {
  /** Does nothing if the file has the row, as after a kill. */
  add(row: SftRow, expected: string | undefined): Promise<void>;
}

/** In a fence that the text cannot close. */
function fenced(label: string, text = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return text === '' ? '' : `${label}\n\n${fence}text\n${text}\n${fence}\n\n`;
}

function shown(message: Message): string {
  if (message.role !== 'assistant') return fenced(message.role, message.content);
  const calls = message.tool_calls?.map(({ function: call }) => `${call.name} ${call.arguments}`).join('\n');
  return fenced('thinking', message.reasoning_content) + fenced('assistant', message.content) + fenced('calls', calls);
}

/** A file that exists may hold a reviewer's edits, so it is never replaced. */
export function requireUnused(out: string): void {
  const taken = [out, `${out}.md`].find((file) => existsSync(file));
  if (taken) throw new InputError(`${taken} exists. Choose another name.`);
}

/** Opens `out` and `<out>.md` to add to them, and makes them if they are new. */
export async function openSftFile(out: string): Promise<SftFile> {
  for (const file of [out, `${out}.md`]) await appendFile(file, '');
  const lines = (await readFile(out, 'utf8')).split('\n');
  // An editor may drop the last line's end, and a kill may cut a row short. The next row must not join either.
  let separator = lines.at(-1) === '' ? '' : '\n';
  let count = separator ? lines.length : lines.length - 1;
  const ids = new Set(lines.map((line) => Object(tryParseJson(line.trim())).id));
  return {
    async add(row, expected) {
      if (ids.has(row.id)) return;
      const heading = `## Line ${++count}, reward ${row.reward}\n\n${fenced('id', row.id)}${fenced('expected', expected)}`;
      // In this order, no kill can leave a row that the reviewer is not shown.
      await appendFile(`${out}.md`, heading + row.messages.map(shown).join(''));
      await appendFile(out, separator + jsonLines([{ formatVersion: 1, ...row }]));
      separator = '';
    },
  };
}
