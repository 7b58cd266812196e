import { appendFile, mkdir, rm, stat, truncate } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { flush, ifMissing, namesIn } from '@temperkit/core/node';
import { keepImages } from './images.ts';

export const METRICS = 'metrics.jsonl';
const TRAJECTORIES = 'trajectories';

export const trajectoryLog = (stage: string): string => `${TRAJECTORIES}/${stage}.jsonl`;

/** Append-only files whose lengths are part of a checkpoint. */
export interface Logs {
  append(name: string, records: readonly object[]): Promise<void>;
  /** Makes what was appended durable, and returns each log's length. A failed append is not counted. */
  flush(): Promise<Record<string, number>>;
}

/** Cuts the logs back to the lengths that they had at the last checkpoint, which drops any torn line too. */
export async function openLogs(directory: string, committed: Readonly<Record<string, number>>): Promise<Logs> {
  const lengths = new Map<string, number>();
  const unflushed = new Set<string>();
  const trajectories = await namesIn(join(directory, TRAJECTORIES));
  const names = trajectories.filter((name) => name.endsWith('.jsonl')).map((name) => `${TRAJECTORIES}/${name}`);
  for (const name of [METRICS, ...names]) {
    const file = join(directory, name);
    // A log may have been deleted to free space. It then starts again from here.
    const length = Math.min(committed[name] ?? 0, (await stat(file).catch(ifMissing))?.size ?? 0);
    await (length > 0 ? truncate(file, length) : rm(file, { force: true }));
    lengths.set(name, length);
  }

  return {
    async append(name, records) {
      if (records.length === 0) return;
      const file = join(directory, name);
      // Line by line, since all of them may be more than a string can hold.
      const lines: Buffer[] = [];
      for (const record of records)
        lines.push(Buffer.from(`${await keepImages(directory, { formatVersion: 1, ...record })}\n`));
      const bytes = Buffer.concat(lines);
      if (!lengths.has(name)) await mkdir(dirname(file), { recursive: true });
      await appendFile(file, bytes);
      lengths.set(name, (lengths.get(name) ?? 0) + bytes.length);
      unflushed.add(name);
    },
    async flush() {
      for (const name of unflushed) await flush(join(directory, name)).catch(ifMissing);
      unflushed.clear();
      return Object.fromEntries(lengths);
    },
  };
}
