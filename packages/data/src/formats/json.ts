import { InputError, type Json, messageOf } from '@temperkit/core';
import { parseJson } from '../exact-json.ts';
import { MAX_NESTING, MAX_ROW_LENGTH } from '../limits.ts';
import type { Fields, RawRecord, Skipped } from '../types.ts';
import { JsonSplitter, type Piece } from './json-splitter.ts';
import { peek } from './peek.ts';

/** Keys under which a file that is one object keeps its rows. */
const ROW_LIST = /^"(?:data|rows|examples|items|records|tasks|questions|problems|train)"\s*:\s*(?=\[\s*\{)/i;
/** A line that is no row: empty, a comment or a Markdown fence. */
const FILLER = /^\s*(?:$|\/\/|#|```)/;

function isDeeperThan(levels: number, value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

function toRecord({ text, line }: Piece): RawRecord | Skipped {
  let value: Json;
  try {
    value = parseJson(text);
  } catch (error) {
    return { line, reason: `the row is not valid JSON (${messageOf(error)}). Correct it, or remove it.` };
  }
  if (isDeeperThan(MAX_NESTING, value))
    return { line, reason: `the row is nested over ${MAX_NESTING} deep. Flatten it.` };
  if (Array.isArray(value)) return { line, fields: { messages: value } };
  if (typeof value === 'object' && value !== null) return { line, fields: value as Fields };
  return { line, reason: 'the row is a single value. Write an object, such as {"prompt": "..."}.' };
}

async function* splitLines(file: string, chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  let text = '';
  let line = 1;
  for await (const chunk of chunks) {
    const [first = '', ...rest] = chunk.split('\n');
    text += first;
    if (text.length > MAX_ROW_LENGTH) {
      throw new InputError(`${file} line ${line}: the row is longer than ${MAX_ROW_LENGTH} characters. Shorten it.`);
    }
    for (const next of rest) {
      yield { text, line: line++ };
      text = next;
    }
  }
  yield { text, line };
}

async function* splitValues(file: string, chunks: AsyncIterable<string>): AsyncGenerator<Piece> {
  const splitter = new JsonSplitter(file);
  for await (const chunk of chunks) yield* splitter.push(chunk);
  splitter.end();
}

/** The rows inside `{ "data": [...] }`, or the object itself if it is a row. */
function unwrap(file: string, piece: Piece): Iterable<Piece> {
  const members = [...new JsonSplitter(file, piece.line).push(`[${piece.text.slice(1, -1)}]`)];
  const [list, other] = members.filter(({ text }) => ROW_LIST.test(text));
  if (!list || other) return [piece];
  // Blanking the key, and keeping its line breaks, leaves a plain list on the right lines.
  return new JsonSplitter(file, list.line).push(list.text.replace(ROW_LIST, (key) => key.replace(/\S/g, ' ')));
}

/** Whether each line is a row of its own. Files of either kind turn up under either extension. */
function isLineByLine([first = '', second]: readonly string[], isNamedLines: boolean): boolean {
  if (second !== undefined && 'fields' in toRecord({ text: first, line: 1 })) return true;
  if (/^\s*\[\s*\{\s*"(?:role|from)"/.test(first)) return isNamedLines;
  return isNamedLines && !/^\s*(?:\[|\{\s*$)/.test(first);
}

/** JSONL, a JSON array, objects one after another, or one object that holds the rows. */
export async function* readJson(
  file: string,
  chunks: AsyncIterable<string>,
  head: string,
  isNamedLines: boolean,
): AsyncGenerator<RawRecord | Skipped> {
  const headLines = head.split('\n').filter((line) => !FILLER.test(line));
  if (isLineByLine(headLines, isNamedLines)) {
    for await (const { text, line } of splitLines(file, chunks)) {
      if (!FILLER.test(text)) yield toRecord({ text: text.trim().replace(/,$/, ''), line });
    }
    return;
  }
  const pieces = await peek(splitValues(file, chunks), 2, () => 1);
  const [only, second] = pieces.head;
  const isOneObject = only && !second && headLines[0]?.trimStart().startsWith('{');
  for await (const piece of isOneObject ? unwrap(file, only) : pieces.all) yield toRecord(piece);
}
