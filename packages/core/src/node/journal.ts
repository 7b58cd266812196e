import { appendFile, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { jsonLines } from '../json.ts';
import { ifMissing, readLines } from './files.ts';

/** A JSON Lines file that only grows. Unlike a log, it is not rolled back to the last checkpoint. */
export interface Journal {
  read(): AsyncIterable<unknown>;
  append(record: object): Promise<void>;
}

const CHUNK_BYTES = 1 << 16;

async function dropTornLine(file: string): Promise<void> {
  const handle = await open(file, 'r+').catch(ifMissing);
  if (!handle) return;
  try {
    let end = (await handle.stat()).size;
    for (let whole = 0; whole === 0 && end > 0; ) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const { buffer } = await handle.read({ buffer: Buffer.alloc(end - start), position: start });
      whole = buffer.lastIndexOf('\n') + 1;
      end = start + whole;
    }
    await handle.truncate(end);
  } finally {
    await handle.close();
  }
}

/** `stamp` is added to each record. */
export async function openJournal(file: string, stamp: object = { formatVersion: 1 }): Promise<Journal> {
  await mkdir(dirname(file), { recursive: true });
  await dropTornLine(file);
  // One write at a time, and none after a failed one, so only the last line can be torn.
  let writing = Promise.resolve();
  return {
    read: () => readLines(file),
    append(record) {
      writing = writing.then(() => appendFile(file, jsonLines([{ ...stamp, ...record }])));
      return writing;
    },
  };
}
