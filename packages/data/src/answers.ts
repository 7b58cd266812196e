import { InputError } from '@temperkit/core';
import type { DecimalMark } from './types.ts';

/** GSM8K ends a solution with `#### 72`. Elsewhere four hashes open a Markdown heading, so they must end the text. */
const HASH_MARK = /(?:^|\s)#### *([^\s#][^\n]*)$/;
const CALCULATION = /<<[^<>=\n]*=[^<>\n]*>>/g;

const POINT_DECIMAL = /^-?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?$/;
const COMMA_DECIMAL = /^-?(?:\d+|[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+)(?:,\d+)?$/;

function lastBox(text: string): string | undefined {
  const opening = text.lastIndexOf('\\boxed{');
  if (opening < 0) return undefined;
  const start = opening + '\\boxed{'.length;
  for (let i = start, depth = 1; i < text.length; i++) {
    if (text[i] === '\\') i++;
    else if (text[i] === '{') depth++;
    else if (text[i] === '}' && --depth === 0) return text.slice(start, i);
  }
  return undefined;
}

export interface Solution {
  /** The whole text, less GSM8K's calculator marks. */
  text: string;
  /** What leads up to the answer. Empty if the text is only an answer. */
  working: string;
  answer: string;
}

/** Takes a worked solution apart at `#### 7` or `\boxed{7}`. Any other text is all answer. */
export function readSolution(written: string): Solution {
  const trimmed = written.trim();
  const hashed = HASH_MARK.exec(trimmed);
  if (hashed?.[1]) {
    const answer = POINT_DECIMAL.test(hashed[1]) ? hashed[1].replaceAll(',', '') : hashed[1];
    const working = trimmed.slice(0, hashed.index).replace(CALCULATION, '').trim();
    return { text: trimmed.replace(CALCULATION, ''), working, answer };
  }
  const boxed = lastBox(trimmed)?.trim();
  return boxed ? { text: written, working: trimmed, answer: boxed } : { text: written, working: '', answer: trimmed };
}

/** A number without the currency or per cent sign that a spreadsheet puts beside it. */
function bareNumber(cell: string): string {
  return cell.trim().replace(/^\p{Sc}\s?|\s?[\p{Sc}%]$/gu, '');
}

/** A table's decimal mark, from the cells that can be read in only one way. Semicolons often go with decimal commas. */
export function inferDecimalMark(cells: readonly string[], delimiter: string): DecimalMark {
  const numbers = cells.map(bareNumber).filter((cell) => /[.,]/.test(cell));
  const hasComma = numbers.some((cell) => COMMA_DECIMAL.test(cell) && !POINT_DECIMAL.test(cell));
  const hasPoint = numbers.some((cell) => POINT_DECIMAL.test(cell) && !COMMA_DECIMAL.test(cell));
  if (delimiter !== ';') return hasComma && !hasPoint ? 'unclear' : '.';
  if (hasComma === hasPoint) return 'unclear';
  return hasComma ? ',' : '.';
}

/** Rewrites `1.250,5` as `1250.5`. Where `1,250` could be either of two numbers, it refuses to guess. */
export function withDecimalPoint(answer: string, mark: DecimalMark): string {
  const number = bareNumber(answer);
  if (!/[.,]/.test(number) || !COMMA_DECIMAL.test(number)) return answer;
  const rewritten = answer.replace(number, number.replace(/[.\s]/g, '').replace(',', '.'));
  if (mark === ',' || !POINT_DECIMAL.test(number)) return rewritten;
  if (mark === '.') return answer;
  const [whole, fraction] = [number.replace(/[.,]/, ''), number.replace(',', '.')];
  throw new InputError(
    `the answer "${answer}" could be ${whole} or ${Number(fraction)}, since this file may have ` +
      `decimal commas. Write it as ${whole} or as ${fraction}0.`,
  );
}
