/** Keeps an MLflow run a copy of `metrics.jsonl`. Training never waits for the server, nor fails with it. */

import { messageOf } from '@temperkit/core';
import { type DatedLine, type MetricsSink, scalarsOf } from '../folder/sinks.ts';
import type { Identity } from './identity.ts';
import type { MlflowServer } from './server.ts';
import { keyOf, openTrackedRun, type Point, type RunDescription, type Status, type TrackedRun } from './tracked-run.ts';

export interface MlflowSink {
  write: MetricsSink;
  /** Sends what is left, and says how the run ended. It never rejects. */
  close(status: Status, results: () => Record<string, number>): Promise<void>;
}

/** How long a server that has failed is left alone. */
const PAUSE_MS = 30_000;
/** How long a run that was stopped, or has failed, waits for the server. */
const STOPPING_MS = 3000;

const pointsOf = (line: DatedLine): Point[] =>
  scalarsOf(line).map(([name, value]) => {
    return { key: keyOf(`${line.stage}/${name}`), value, step: line.step, timestamp: Math.round(line.time) };
  });

export function startMlflowSink(
  server: MlflowServer,
  identity: Identity,
  description: Omit<RunDescription, 'id'>,
  { signal, warn }: { signal?: AbortSignal; warn(message: string): void },
): MlflowSink {
  const lines: DatedLine[] = [];
  const stop = new AbortController();
  let tracked: TrackedRun | undefined;
  /** How many of `lines` the server is known to have. */
  let sent = 0;
  let sending: Promise<void> | undefined;
  let failedAt: number | undefined;
  let isClosing = false;

  async function catchUp(): Promise<TrackedRun> {
    try {
      tracked ??= await openTrackedRun(server, { ...description, id: identity.id }, stop.signal);
      while (sent < lines.length) {
        const next = lines.slice(sent, sent + 1000);
        await tracked.log(next.flatMap(pointsOf));
        sent += next.length;
      }
      return tracked;
    } catch (error) {
      // It may have taken the last request, or have lost the whole run, so it is asked again.
      [tracked, sent] = [undefined, 0];
      throw error;
    }
  }

  async function sendInBackground(): Promise<void> {
    try {
      await catchUp();
      failedAt = undefined;
    } catch (error) {
      if (failedAt === undefined && !isClosing)
        warn(
          `MLflow at ${server.url} took no metrics (${messageOf(error)}). Training goes on, and they are sent later.`,
        );
      failedAt = performance.now();
    }
    sending = undefined;
  }

  /** A result that has changed since an earlier ending of the run becomes its key's next step. */
  async function finish(status: Status, results: () => Record<string, number>): Promise<void> {
    await sending;
    const run = await catchUp();
    const points = Object.entries(results()).flatMap(([name, value]) => {
      const last = run.latest.get(keyOf(name));
      if (!Number.isFinite(value) || last?.value === value) return [];
      return [{ key: keyOf(name), value, step: (last?.step ?? -1) + 1, timestamp: Date.now() }];
    });
    await run.log(points);
    await run.setStatus(status);
  }

  return {
    async write(added) {
      for (const line of added) {
        await identity.note(line.stage);
        lines.push(line);
      }
      if (failedAt === undefined || performance.now() - failedAt >= PAUSE_MS) sending ??= sendInBackground();
    },
    async close(status, results) {
      isClosing = true;
      let timer: NodeJS.Timeout | undefined;
      const hurry = (): void => {
        timer ??= setTimeout(() => stop.abort(new Error('it is too slow')), STOPPING_MS);
      };
      if (status !== 'FINISHED' || signal?.aborted) hurry();
      signal?.addEventListener('abort', hurry);
      await finish(status, results).catch((error: unknown) => {
        warn(`MLflow at ${server.url} is not up to date (${messageOf(error)}). Run again to send the rest.`);
      });
      signal?.removeEventListener('abort', hurry);
      clearTimeout(timer);
    },
  };
}
