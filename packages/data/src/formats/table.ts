import { pipeline } from 'node:stream';
import { InputError } from '@temperkit/core';
import { CsvError, parse } from 'csv-parse';
import { inferDecimalMark } from '../answers.ts';
import { MAX_ROW_LENGTH, SAMPLE_ROWS } from '../limits.ts';
import type { RawRecord, Skipped } from '../types.ts';
import { peek } from './peek.ts';
import { columnNames, findHeader, type Header } from './table-header.ts';
import { hasRunawayQuote } from './table-quotes.ts';
import { withoutTotals } from './table-totals.ts';
import { countLineBreaks } from './text.ts';

type TableLine = { line: number; cells: string[] } | Skipped;

async function* fromLine(line: number, chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let remaining = line - 1;
  for await (const chunk of chunks) {
    const lines = remaining > 0 ? chunk.split('\n') : [chunk];
    const rest = lines.slice(remaining).join('\n');
    remaining = Math.max(0, remaining - (lines.length - 1));
    if (rest !== '') yield rest;
  }
}

async function* readLines(file: string, chunks: AsyncIterable<string>, header: Header): AsyncGenerator<TableLine> {
  const { delimiter } = header;
  const parser = parse({
    delimiter,
    record_delimiter: '\n',
    ltrim: true,
    raw: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_ROW_LENGTH,
  });
  let line = header.line;
  const rows: AsyncIterable<{ record: string[]; raw: string }> = pipeline(fromLine(line, chunks), parser, () => {});
  try {
    for await (const { record, raw } of rows) {
      const last = line + countLineBreaks(record.join(''));
      const cells = record.map((cell) => (cell.endsWith('\n') ? cell : cell.trimEnd()));
      if (hasRunawayQuote(record, raw, delimiter, header.width)) {
        yield { line, reason: `a quote opens here and runs on to line ${last}. Close it, or double it: "".` };
      } else if (cells.some((cell) => cell.trim() !== '')) yield { line, cells };
      line = last + 1;
    }
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    // The parser knows the line at which it gave up, and the text of the row so far.
    const start = header.line - 1 + Number(cause.lines) - countLineBreaks(String(cause.raw ?? '').slice(0, -1));
    const problem =
      cause.code === 'CSV_MAX_RECORD_SIZE' ? `runs on for over ${MAX_ROW_LENGTH} characters` : 'never ends';
    throw new InputError(`${file} line ${start}: this row ${problem}. Close its quote, or double it: "".`, { cause });
  }
}

async function* readRows(
  file: string,
  chunks: AsyncIterable<string>,
  head: string,
  wanted: readonly string[],
): AsyncGenerator<RawRecord | Skipped> {
  const header = findHeader(head, wanted);
  const lines = await peek(readLines(file, chunks, header), SAMPLE_ROWS, () => 1);
  const sample = lines.head.flatMap((row) => ('cells' in row ? row.cells : []));
  const decimalMark = inferDecimalMark(sample, header.delimiter);
  let names: string[] | undefined;
  let headerCells: string | undefined;
  for await (const row of lines.all) {
    if ('reason' in row) {
      yield row;
      continue;
    }
    const { line, cells } = row;
    names ??= columnNames(`${file} line ${line}`, cells);
    headerCells ??= cells.join('\0');
    // The header itself, or its repeat where two files were joined.
    if (cells.join('\0') === headerCells) continue;
    // The end of a Markdown fence, whose start was taken for a title.
    if (cells.length === 1 && cells[0] === '```') continue;
    if (cells.slice(names.length).some((cell) => cell !== '')) {
      const counts = `${cells.length} cells, but the header has ${names.length}`;
      yield {
        line,
        reason: `the row has ${counts}. Put quotes around a cell that holds ${JSON.stringify(header.delimiter)}.`,
      };
    } else {
      yield { line, decimalMark, fields: Object.fromEntries(names.map((name, i) => [name, cells[i] ?? ''])) };
    }
  }
}

/** CSV and TSV, with any common delimiter, and with or without a title above the header and totals below the rows. */
export function readTable(
  file: string,
  chunks: AsyncIterable<string>,
  head: string,
  wanted: readonly string[],
): AsyncGenerator<RawRecord | Skipped> {
  return withoutTotals(readRows(file, chunks, head, wanted));
}
