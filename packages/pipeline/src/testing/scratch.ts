import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that is removed by the given hook of the test runner. */
export function scratchFolder(afterAll: (cleanUp: () => Promise<void>) => void): string {
  const directory = mkdtempSync(join(tmpdir(), 'temperkit-pipeline-'));
  afterAll(() => rm(directory, { recursive: true, force: true }));
  return directory;
}
