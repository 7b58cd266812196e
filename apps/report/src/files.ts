import { type FileHandle, open } from 'node:fs/promises';
import { codeOf } from '@temperkit/core';
import type { z } from 'zod';

/** Any of a run's logs may not be written yet, or may have been deleted to free space. */
export async function ifPresent<T>(path: string, work: (file: FileHandle) => Promise<T>): Promise<T | undefined> {
  const file = await open(path).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
  return file ? work(file).finally(() => file.close()) : undefined;
}

/** A torn or foreign line costs the page one example, and is no reason to show nothing. */
export function parseOrSkip<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
