import type { RawRecord, Skipped } from '../types.ts';

const WORDS = 'totals?|totale|totaal|sum|summe|gesamt(?:summe)?|somme|suma|average|mean|count|итого|合计|合計|总计';
const LABEL = new RegExp(`^(?:(?:grand|sub|overall)[ -]?)?(?:${WORDS})(?: ?\\(.*\\)|:? \\d+(?: \\w+)?)? ?:?$`, 'i');
const FIGURE = /^(?:[-+(]?\p{Sc}? ?[-+]?\d[\d.,\s']*\)? ?[\p{Sc}%]?|=.*|-+)$/u;
/** A footer has a few rows at most. */
const MAX_FOOTER_ROWS = 10;

const cellsOf = ({ fields }: RawRecord): string[] => Object.values(fields).map((cell) => String(cell).trim());

function numberIn(cell: string, { decimalMark }: RawRecord): number {
  if (!FIGURE.test(cell)) return 0;
  return (
    Number(decimalMark === ',' ? cell.replace(/[^\d,-]/g, '').replace(',', '.') : cell.replace(/[^\d.-]/g, '')) || 0
  );
}

/** The label of a row that holds nothing else but figures. */
function labelOf(cells: readonly string[]): string | undefined {
  const [label, other] = cells.filter((cell) => cell !== '' && !FIGURE.test(cell));
  return label !== undefined && other === undefined && LABEL.test(label) ? label : undefined;
}

/**
 * Lists a spreadsheet's totals as skipped. A row labelled "Total" or the like is one if no data follows it, or if it
 * holds the sum of the rows above. Anywhere else the word may be a prompt.
 */
export async function* withoutTotals(rows: AsyncIterable<RawRecord | Skipped>): AsyncGenerator<RawRecord | Skipped> {
  const asTotal = (row: RawRecord | Skipped): RawRecord | Skipped => {
    const label = 'fields' in row && labelOf(cellsOf(row));
    return label ? { line: row.line, reason: `"${label}" is a row of totals, not data. Remove it.` } : row;
  };
  let sums: number[] = [];
  const held: (RawRecord | Skipped)[] = [];
  for await (const row of rows) {
    const cells = 'reason' in row ? [] : cellsOf(row);
    const numbers = 'reason' in row ? [] : cells.map((cell) => numberIn(cell, row));
    const isLabeled = sums.length > 0 && labelOf(cells) !== undefined;
    if (isLabeled && numbers.some((number, i) => number !== 0 && Math.abs(number - (sums[i] ?? 0)) < 0.005)) {
      held.push(asTotal(row));
      sums = sums.map(() => 0);
    } else if (isLabeled || 'reason' in row || (held.length > 0 && cells.slice(1).every((cell) => cell === ''))) {
      held.push(row);
    } else {
      yield* held.splice(0);
      yield row;
      sums = numbers.map((number, i) => number + (sums[i] ?? 0));
    }
    if (held.length > MAX_FOOTER_ROWS) yield* held.splice(0, 1);
  }
  yield* held.map(asTotal);
}
