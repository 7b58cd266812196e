/** A stray quote within a line is harmless. One that opens a cell swallows the rows below, up to the next quote. */
import { parse } from 'csv-parse/sync';

/** Whether each line of a record would be a whole row if quotes meant nothing. */
function isRowsInDisguise(raw: string, delimiter: string, width: number): boolean {
  const lines = raw.split('\n').filter((line) => line.trim() !== '');
  if (width < 2 || lines.length < 2) return false;
  if (delimiter === '\t') return lines.every((line) => /^[^\t]/.test(line) && line.split('\t').length === width);
  // Prose has these marks too, but before a space, at the end of a line, or within a number.
  const separator = new RegExp(`[${delimiter}](?=\\S)(?!(?<=\\d,)\\d{3}\\b)`);
  if (!lines.every((line) => line.split(separator).length === width)) return false;
  return lines.length > 2 || lines.every((line) => /\D[,;|]-?[\d.]+$/.test(line));
}

export function hasRunawayQuote(cells: readonly string[], raw: string, delimiter: string, width: number): boolean {
  if (!cells.some((cell) => cell.includes('\n'))) return false;
  if (isRowsInDisguise(raw, delimiter, width)) return true;
  if (!cells.some((cell) => cell.startsWith('"') && cell.includes('\n'))) return false;
  return parse(raw, { delimiter, trim: true, skip_records_with_error: true }).length !== 1;
}
