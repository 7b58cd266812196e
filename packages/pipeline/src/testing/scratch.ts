import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

/** A folder that is removed after the test file's last test. */
export function scratchFolder(): string {
  const directory = mkdtempSync(join(tmpdir(), 'temperkit-pipeline-'));
  afterAll(() => rm(directory, { recursive: true, force: true }));
  return directory;
}
