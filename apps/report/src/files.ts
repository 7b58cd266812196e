import { type FileHandle, open } from 'node:fs/promises';
import { ifMissing } from '@temperkit/core/node';

/** Any of a run's logs may not be written yet, or may have been deleted to free space. */
export async function ifPresent<T>(path: string, work: (file: FileHandle) => Promise<T>): Promise<T | undefined> {
  const file = await open(path).catch(ifMissing);
  return file ? work(file).finally(() => file.close()) : undefined;
}
