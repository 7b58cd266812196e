import { type FileHandle, open } from 'node:fs/promises';
import { tryParseJson } from '@temperkit/core';
import { ifMissing } from '@temperkit/core/node';
import type { z } from 'zod';

/** Any of a run's logs may not be written yet, or may have been deleted to free space. */
export async function ifPresent<T>(path: string, work: (file: FileHandle) => Promise<T>): Promise<T | undefined> {
  const file = await open(path).catch(ifMissing);
  return file ? work(file).finally(() => file.close()) : undefined;
}

/** A torn or foreign line costs the page one example, and is no reason to show nothing. */
export const parseOrSkip = <T>(text: string, schema: z.ZodType<T>): T | undefined => tryParseJson(text, schema);
