import type { Json, Message } from '@temperkit/core';
import type { ColumnMap } from './column-map.ts';

export interface ReadOptions {
  /** Which column holds what: `'prompt=Body+Question,answer=Result'`, or the same as an object. */
  map?: string | ColumnMap;
  /** A label that `TextDecoder` knows, such as `shift_jis`. UTF-8, UTF-16 and Windows-1252 are recognised unaided. */
  encoding?: string;
  signal?: AbortSignal;
}

export interface StreamOptions extends ReadOptions {
  /** Called once with the name of each column or message key that nothing reads. */
  onUnused?: (name: string) => void;
}

/** What became of the parts of a file that gave no row. */
export interface ReadReport {
  skipped: Skipped[];
  /** The columns and message keys that nothing reads, in the rows that were kept. */
  unused: string[];
}

export type Fields = { readonly [column: string]: Json };

export interface DataRow {
  messages: Message[];
  answer?: string;
  /** The line on which the row starts, from 1. In Parquet, the row's number. */
  line: number;
  id?: string;
  /** The columns that have no other use. */
  metadata?: Fields;
}

export interface Skipped {
  line: number;
  reason: string;
}

/** The decimal mark of a table's numbers; `unclear` where a comma could be one, and no cell settles it. */
export type DecimalMark = '.' | ',' | 'unclear';

/** A row as its format gives it, before any column has a meaning. */
export interface RawRecord {
  line: number;
  fields: Fields;
  decimalMark?: DecimalMark;
}
