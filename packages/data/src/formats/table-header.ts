import { InputError } from '@temperkit/core';
import { parse } from 'csv-parse/sync';
import { countKnownNames } from '../columns.ts';
import { MAX_TITLE_LINES } from '../limits.ts';

const DELIMITERS = [',', '\t', ';', '|'];

export interface Header {
  /** The header's line, from 1. What stands above it is a title. */
  line: number;
  delimiter: string;
  /** How many cells it has. */
  width: number;
}

function cellsOf(text: string, delimiter: string): string[] {
  const [cells = []] = parse(text, { delimiter, relax_quotes: true, ltrim: true, skip_records_with_error: true });
  return cells;
}

/** A word such as "question" that stands in the same place in other rows is a label, and names no column. */
function withoutValues(cells: readonly string[], lines: readonly string[], delimiter: string): string[] {
  const related = lines.filter((text) => cells.some((cell) => text.includes(cell)));
  const others = related.map((text) => cellsOf(text, delimiter)).filter((row) => String(row) !== String(cells));
  return cells.filter((cell, column) => !others.some((row) => row.length > 1 && row[column] === cell));
}

/**
 * Finds a table's header and delimiter together: the line and the delimiter that give the most known column names.
 * With none known, it is the first of the widest lines, so that the error can list the columns.
 */
export function findHeader(head: string, wanted: readonly string[]): Header {
  let best = { line: 1, delimiter: ',', known: 0, width: 0, cells: 0 };
  const lines = head.split('\n', 4 * MAX_TITLE_LINES);
  for (const [index, text] of lines.slice(0, MAX_TITLE_LINES + 1).entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = cellsOf(text, delimiter);
      const mayWin = index > 0 && countKnownNames(cells, wanted) > best.known;
      const known = countKnownNames(mayWin ? withoutValues(cells, lines, delimiter) : cells, wanted);
      const width = cells.filter((cell) => cell.trim() !== '').length;
      const isSameLine = best.line === index + 1;
      const isWider = isSameLine ? cells.length > best.cells : known === 0 && best.width < 2 && width > best.width;
      if (known > best.known || (known === best.known && isWider)) {
        best = { line: index + 1, delimiter, known, width, cells: cells.length };
      }
    }
  }
  // In a file of one column a comma is only a comma, so choose a delimiter that text never holds.
  return { line: best.line, delimiter: best.cells === 1 ? '\0' : best.delimiter, width: best.cells };
}

/** A header's names. Unnamed columns at its end are dropped, and others are named by their place. */
export function columnNames(where: string, cells: readonly string[]): string[] {
  const named = cells.slice(0, cells.findLastIndex((cell) => cell.trim() !== '') + 1);
  const names = named.map((cell, index) => cell.trim() || `column ${index + 1}`);
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw new InputError(`${where}: two columns are named "${name}". Rename one.`);
    seen.add(name);
  }
  return names;
}
