/** Keeps `tensorboard/` a copy of `metrics.jsonl`, with each stage as one of TensorBoard's runs. */

import { appendFile, mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing } from '@temperkit/core/node';
import type { Logs } from './logs.ts';
import { scalarsOf, withSink } from './sinks.ts';
import { headerEvent, scalarsEvent } from './tensorboard-events.ts';

const FOLDER = 'tensorboard';
const OWN_FILE = /events\.out\.tfevents\.\d+\.temperkit$/;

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
  return withSink(directory, logs, async (lines) => {
    for (const stage of new Set(lines.map(({ stage }) => stage))) {
      const own = lines.filter((line) => line.stage === stage);
      await write(
        stage,
        own.map((line) => scalarsEvent(line.time / 1000, line.step, scalarsOf(line))),
      );
    }
  });
}
