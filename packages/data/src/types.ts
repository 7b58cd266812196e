import type { Json, Message } from '@temperkit/core';
import type { ColumnMap } from './column-map.ts';

export interface ReadOptions {
  /** Which column holds what: `'prompt=Body+Question,answer=Result'`, or the same as an object. */
  map?: string | ColumnMap;
  /** A label that `TextDecoder` knows, such as `shift_jis`. By default it is detected. */
  encoding?: string;
  signal?: AbortSignal;
  /** Called as the file is read, with the bytes so far and the file's size. In a local Parquet file, with rows. */
  onProgress?: (done: number, total: number) => void;
  /** Called as a data set on the hub is fetched, with the bytes so far and all that the cache lacked. */
  onDownload?: (received: number, total: number) => void;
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
  /** Whether any row names an image. The file's bytes alone then do not say what it holds. */
  hasImages?: true;
}

export type Fields = { readonly [column: string]: Json };

export interface DataRow {
  messages: Message[];
  answer?: string;
  /** The line on which the row starts, from 1. In Parquet, the row's number. */
  line: number;
  id?: string;
  /** The columns that are not the messages, the answer or the id. */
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
  /** Whether its structs hold the keys of other rows, as `null`. */
  isPadded?: boolean;
}
