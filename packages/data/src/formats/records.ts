import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { codeOf, InputError, messageOf } from '@temperkit/core';
import { HEAD_LENGTH, ROWS_PER_TURN } from '../limits.ts';
import type { RawRecord, ReadOptions, Skipped } from '../types.ts';
import { readJson } from './json.ts';
import { readParquet } from './parquet.ts';
import { peek } from './peek.ts';
import { readTable } from './table.ts';
import { decode, looksBinary, withPlainLines } from './text.ts';

export interface RecordOptions extends Omit<ReadOptions, 'map'> {
  /** Names that the caller looks for, which help to find a table's header. */
  columns?: readonly string[];
}

/** What other kinds of file begin with, as Latin-1, and what to do about each. */
const UNREADABLE = [
  ['PK\x03\x04', 'is a workbook or a zip archive. Save the sheet as CSV, or unpack the archive'],
  ['\xd0\xcf\x11\xe0', 'is an Excel workbook. Save the sheet as CSV'],
  ['\x28\xb5\x2f\xfd', 'is compressed with Zstandard. Unpack it, or use gzip'],
  ['ARROW1', 'is an Arrow file. Save it as Parquet or JSONL'],
  ['version https://git-lfs', 'is a Git LFS pointer, not the data. Run "git lfs pull"'],
] as const;

const SYSTEM_ERRORS = new Map([
  ['ENOENT', 'does not exist. Check the path'],
  ['ENOTDIR', 'does not exist. Check the path'],
  ['EISDIR', 'is a folder. Name one file in it'],
  ['EACCES', 'may not be read by this user. Check its permissions'],
]);

/** The file's text. The decoder reads far ahead, so a chunk counts as read only once its text is taken. */
async function* textWithProgress(
  file: string,
  chunks: AsyncIterable<Buffer>,
  bytesRead: () => number,
  { encoding, onProgress }: RecordOptions,
): AsyncGenerator<string> {
  const { size } = await stat(file);
  const positions: number[] = [];
  async function* noted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      positions.push(Math.min(bytesRead(), size));
      yield chunk;
    }
  }
  for await (const text of withPlainLines(decode(file, noted(), encoding))) {
    onProgress?.(positions.shift() ?? size, size);
    yield text;
  }
}

async function* readContent(
  file: string,
  source: AsyncIterable<Buffer>,
  bytesRead: () => number,
  options: RecordOptions,
): AsyncGenerator<RawRecord | Skipped> {
  const bytes = await peek(source, 1024, (chunk) => chunk.length);
  const start = Buffer.concat(bytes.head);
  const startsWith = (magic: string): boolean => start.toString('latin1', 0, magic.length) === magic;
  const [, problem] = UNREADABLE.find(([magic]) => startsWith(magic)) ?? [];
  if (problem) throw new InputError(`${file} ${problem}.`);
  if (startsWith('PAR1')) return yield* readParquet(file, options.onProgress);

  const text = await peek(textWithProgress(file, bytes.all, bytesRead, options), HEAD_LENGTH, (chunk) => chunk.length);
  const head = text.head.join('');
  if (looksBinary(head)) throw new InputError(`${file} is not text. Save it as JSONL, JSON, CSV, TSV or Parquet.`);
  const extension = /\.(\w+?)(?:\.gz)?$/.exec(file.toLowerCase())?.[1] ?? '';
  const isLines = ['jsonl', 'ndjson'].includes(extension);
  const isJson = isLines || extension === 'json' || /^\s*(?:\[\s*)*\{\s*"/.test(head);
  yield* isJson ? readJson(file, text.all, head, isLines) : readTable(file, text.all, head, options.columns ?? []);
}

/** A file's records. Its content decides the format, and its name only where that leaves a doubt. */
export async function* readFileRecords(file: string, options: RecordOptions): AsyncGenerator<RawRecord | Skipped> {
  options.signal?.throwIfAborted();
  const stream = createReadStream(file);
  try {
    const { head, all } = await peek<Buffer>(stream, 2, (chunk) => chunk.length);
    const isGzip = Buffer.concat(head).toString('hex', 0, 2) === '1f8b';
    // A failure reaches the reader through the last stream, so the callback has nothing to do.
    const records = readContent(
      file,
      isGzip ? pipeline(all, createGunzip(), () => {}) : all,
      () => stream.bytesRead,
      options,
    );
    let count = 0;
    for await (const record of records) {
      // Rows that are already in memory wait for nothing, so timers and signal handlers would never run.
      if (++count % ROWS_PER_TURN === 0) await setImmediate();
      options.signal?.throwIfAborted();
      yield record;
    }
  } catch (cause) {
    const code = codeOf(cause) ?? '';
    const damage = code.startsWith('Z_') && `is a damaged gzip file (${messageOf(cause)}). Copy or compress it again`;
    const problem = damage || SYSTEM_ERRORS.get(code);
    throw problem ? new InputError(`${file} ${problem}.`, { cause }) : cause;
  } finally {
    stream.destroy();
  }
}
