import { cp } from 'node:fs/promises';
import { type Dispatcher, type Runtime, untilAborted } from '@temperkit/core';
import type { Recipe } from '../recipe/schema.ts';
import { openWorkshop } from '../run/worker.ts';

const overWire = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

/** A worker in this process, which is reached through JSON and copies of folders. */
export async function startWorker(recipe: Recipe, runtime: Runtime): Promise<Dispatcher & { close(): Promise<void> }> {
  const { handlers, close } = await openWorkshop({ recipe, runtime });
  const jobs = new Set<Promise<unknown>>();
  return {
    async run({ kind, data, bundle }, { into = '', signal, stop, onNews = () => {} } = {}) {
      const job = handlers[kind as keyof typeof handlers](overWire(data), {
        fetch: (directory) => cp(bundle?.directory ?? '', directory, { recursive: true }),
        leave: (directory) => cp(directory, into, { recursive: true }),
        tell: onNews,
        signal: AbortSignal.any([signal ?? [], stop ?? []].flat()),
      });
      jobs.add(job);
      return overWire(await untilAborted(job, signal));
    },
    forget: async () => {},
    close: () => Promise.allSettled(jobs).then(close),
  };
}
