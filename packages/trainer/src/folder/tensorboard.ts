/** Keeps `tensorboard/` a copy of `metrics.jsonl`, with each stage as one of TensorBoard's runs. */

import { appendFile, mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sum } from '@temperkit/core';
import { ifMissing } from '@temperkit/core/node';
import { type Logs, METRICS } from '../folder/logs.ts';
import { type MetricsLine, metricsLineOf, readMetrics } from '../folder/read-logs.ts';
import { headerEvent, scalarsEvent } from './tensorboard-events.ts';

const FOLDER = 'tensorboard';
const OWN_FILE = /events\.out\.tfevents\.\d+\.temperkit$/;

function eventOf({ type, step, values }: MetricsLine, seconds: number): Buffer {
  const group = type === 'step' ? 'train' : 'validation';
  const scalars = Object.entries(values).map(([name, value = 0]) => [`${group}/${name}`, value] as const);
  return scalarsEvent(seconds, step, scalars);
}

async function removeOwnFiles(root: string): Promise<void> {
  const names = (await readdir(root, { recursive: true }).catch(ifMissing)) ?? [];
  for (const name of names.filter((name) => OWN_FILE.test(name))) {
    await rm(join(root, name));
    // It stays if the user keeps something else in it.
    await rmdir(dirname(join(root, name))).catch(() => undefined);
  }
}

/**
 * A resume may have cut the log back, so the copy is written anew. It gets a new name, since a TensorBoard that is
 * running would go on reading the old one from where it had come to.
 */
export async function withTensorBoard(directory: string, logs: Logs): Promise<Logs> {
  const root = join(directory, FOLDER);
  const name = `events.out.tfevents.${Date.now()}.temperkit`;
  const begun = new Set<string>();
  const write = async (stage: string, events: readonly Buffer[]): Promise<void> => {
    const isNew = (await mkdir(join(root, stage), { recursive: true })) !== undefined || !begun.has(stage);
    begun.add(stage);
    await appendFile(
      join(root, stage, name),
      Buffer.concat([...(isNew ? [headerEvent(Date.now() / 1000)] : []), ...events]),
    );
  };

  await removeOwnFiles(root);
  const earlier = await readMetrics(directory);
  // The log has durations and no dates, so earlier steps are laid end to end before this moment.
  let clock = Date.now() / 1000 - sum(earlier.map(({ values }) => values.seconds ?? 0));
  for (const stage of new Set(earlier.map(({ stage }) => stage))) {
    const events: Buffer[] = [];
    for (const line of earlier.filter((line) => line.stage === stage)) {
      clock += line.values.seconds ?? 0;
      events.push(eventOf(line, clock));
    }
    await write(stage, events);
  }

  return {
    ...logs,
    async append(log, records) {
      await logs.append(log, records);
      if (log !== METRICS) return;
      for (const line of records.flatMap((record) => metricsLineOf(record) ?? [])) {
        await write(line.stage, [eventOf(line, Date.now() / 1000)]);
      }
    },
  };
}
