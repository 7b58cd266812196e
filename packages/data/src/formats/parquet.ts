import { isUtf8 } from 'node:buffer';
import { InputError, type Json, messageOf, tryParseJson } from '@temperkit/core';
import { type ClassNames, classNamesIn } from '@temperkit/hub';
import type { SchemaElement } from 'hyparquet';
import { markLongInteger } from '../exact-json.ts';
import { ROWS_PER_TURN } from '../limits.ts';
import type { RawRecord, ReadOptions } from '../types.ts';

function toJson(value: unknown): Json {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== 'object' || value === null) return null;
  if (value instanceof Date) return value.toJSON();
  // Older writers store text as bytes too. No image is valid UTF-8.
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'base64');
  const members = Object.entries(value);
  const copy = Array.isArray(value)
    ? value.map(toJson)
    : Object.fromEntries(members.map(([key, inner]) => [key, toJson(inner)]));
  for (const [key, inner] of members) {
    if (typeof inner === 'bigint' && !Number.isSafeInteger(Number(inner))) markLongInteger(copy, key);
  }
  return copy;
}

/** The number that was written: a 32-bit 0.1 widens to 0.10000000149, and scaling a decimal leaves similar noise. */
function asWritten(value: unknown, column: SchemaElement | undefined): unknown {
  if (typeof value !== 'number') return value;
  if (column?.converted_type === 'DECIMAL') return Number(value.toFixed(column.scale));
  if (column?.type !== 'FLOAT') return value;
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** The names of class labels, which `datasets` keeps in a file's metadata. */
export async function storedClassNames(path: string): Promise<ClassNames> {
  const { asyncBufferFromFile, parquetMetadataAsync } = await import('hyparquet');
  // Reading the rows says what is wrong with the file.
  const metadata = await parquetMetadataAsync(await asyncBufferFromFile(path)).catch(() => undefined);
  const stored = metadata?.key_value_metadata?.find(({ key }) => key === 'huggingface')?.value;
  return classNamesIn(Object(tryParseJson(stored ?? '')).info?.features);
}

/** Parquet, one row group at a time. */
export async function* readParquet(path: string, onProgress: ReadOptions['onProgress']): AsyncGenerator<RawRecord> {
  // Loaded on first use: the codecs are large, and come only as ES modules.
  const [parquet, { compressors }] = await Promise.all([import('hyparquet'), import('hyparquet-compressors')]);
  try {
    const file = await parquet.asyncBufferFromFile(path);
    const metadata = await parquet.parquetMetadataAsync(file);
    const schema = new Map(parquet.parquetSchema(metadata).children.map(({ element }) => [element.name, element]));
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      const rows = await parquet.parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd, utf8: false });
      for (const [index, row] of rows.entries()) {
        if (index % ROWS_PER_TURN === 0) onProgress?.(rowStart + index, Number(metadata.num_rows));
        const cells = Object.entries(row).map(([name, value]) => [name, toJson(asWritten(value, schema.get(name)))]);
        yield { line: rowStart + index + 1, fields: Object.fromEntries(cells), isPadded: true };
      }
      rowStart = rowEnd;
    }
  } catch (cause) {
    const fix = 'Check that it is whole and not inside a gzip file, or save it again';
    throw new InputError(`${path} cannot be read as Parquet (${messageOf(cause)}). ${fix}.`, { cause });
  }
}
