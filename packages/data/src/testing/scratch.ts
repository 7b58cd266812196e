import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Writes a file that lasts until the test ends, and returns its path. */
export function save(name: string, content: string | Uint8Array): string {
  const directory = mkdtempSync(join(tmpdir(), 'temperkit-data-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

export function saveLines(...rows: unknown[]): string {
  return save('rows.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
}
