import { InputError, type Json, messageOf } from '@temperkit/core';
import type { SchemaElement } from 'hyparquet';
import type { RawRecord } from '../types.ts';

function toJson(value: unknown): Json {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== 'object' || value === null) return null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map(toJson);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toJson(inner)]));
}

/** The number that was written: a 32-bit 0.1 widens to 0.10000000149, and scaling a decimal leaves similar noise. */
function asWritten(value: unknown, column: SchemaElement | undefined): unknown {
  if (typeof value !== 'number') return value;
  if (column?.converted_type === 'DECIMAL') return Number(value.toFixed(column.scale));
  if (column?.type !== 'FLOAT') return value;
  const candidates = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === value) ?? value;
}

/** Parquet, one row group at a time. */
export async function* readParquet(path: string): AsyncGenerator<RawRecord> {
  // Loaded on first use: the codecs are large, and come only as ES modules.
  const [parquet, { compressors }] = await Promise.all([import('hyparquet'), import('hyparquet-compressors')]);
  try {
    const file = await parquet.asyncBufferFromFile(path);
    const metadata = await parquet.parquetMetadataAsync(file);
    const schema = new Map(parquet.parquetSchema(metadata).children.map(({ element }) => [element.name, element]));
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      const rows = await parquet.parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd });
      for (const [index, row] of rows.entries()) {
        const cells = Object.entries(row).map(([name, value]) => [name, toJson(asWritten(value, schema.get(name)))]);
        yield { line: rowStart + index + 1, fields: Object.fromEntries(cells) };
      }
      rowStart = rowEnd;
    }
  } catch (cause) {
    const fix = 'Check that it is whole and not inside a gzip file, or save it again';
    throw new InputError(`${path} cannot be read as Parquet (${messageOf(cause)}). ${fix}.`, { cause });
  }
}
