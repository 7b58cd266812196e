import { sum } from '@temperkit/core';
import { fetchDataset, isDatasetAddress } from '@temperkit/hub';
import { withClassNames } from './formats/class-labels.ts';
import { storedClassNames } from './formats/parquet.ts';
import { type RecordOptions, readFileRecords } from './formats/records.ts';
import type { RawRecord, Skipped } from './types.ts';

/** The shards of a data set on the hub as one file, whose lines count on from each to the next. */
async function* readDataset(address: string, options: RecordOptions): AsyncGenerator<RawRecord | Skipped> {
  const { signal, onDownload, onProgress } = options;
  const { files, classNames: inCard } = await fetchDataset(address, { signal, onDownload });
  const total = sum(files.map(({ size }) => size));
  let [bytes, lines] = [0, 0];
  for (const { path, file, size } of files) {
    const classNames = new Map([...(path.endsWith('.parquet') ? await storedClassNames(file) : []), ...inCard]);
    const report = (done: number, of: number) =>
      onProgress?.(bytes + Math.round((size * done) / Math.max(of, 1)), total);
    const first = lines;
    for await (const record of readFileRecords(file, { ...options, onProgress: report })) {
      const item = 'reason' in record ? record : withClassNames(record, classNames);
      lines = first + record.line;
      const place = files.length > 1 ? `(${path} line ${record.line}) ` : '';
      yield 'reason' in item ? { line: lines, reason: place + item.reason } : { ...item, line: lines };
    }
    bytes += size;
  }
}

/** The records of a file, or of an `hf://` address. */
export const readRecords = (file: string, options: RecordOptions): AsyncGenerator<RawRecord | Skipped> =>
  isDatasetAddress(file) ? readDataset(file, options) : readFileRecords(file, options);
