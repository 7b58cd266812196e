import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Message, Task, Trajectory } from '@temperkit/core';
import { PRESETS } from '@temperkit/harness';
import { onTestFinished } from 'vitest';

export const PRESET_NAMES = Object.keys(PRESETS);

export function taskOf(content: string, rest: Partial<Task> = {}): Task {
  return { id: 't', messages: [{ role: 'user', content }], ...rest };
}

export const resultsOf = ({ messages }: Trajectory): string[] =>
  messages.filter(({ role }: Message) => role === 'tool').map(({ content }) => content);

/** A file of the shared data sets, if they are beside the checkout. */
export function sharedFile(path: string, skip: (condition: boolean, note: string) => void): string {
  const file = `${process.env.TEMPERKIT_DATA}/${path}`;
  skip(!existsSync(file), `${path} is not in TEMPERKIT_DATA`);
  return file;
}

export async function folderOf(files: Record<string, string | Uint8Array>): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'temperkit-environments-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, contents] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), contents);
  }
  return folder;
}
