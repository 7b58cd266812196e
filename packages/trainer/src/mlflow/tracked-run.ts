/** One run on the server. The server says what it has, so an answer that was lost cannot double a run or a point. */

import { isRecord, statusOf } from '@temperkit/core';
import { z } from 'zod';
import type { MlflowServer } from './server.ts';

export interface Point {
  key: string;
  value: number;
  step: number;
  timestamp: number;
}

export interface RunDescription {
  /** Ours, which is a tag there. */
  id: string;
  experiment: string;
  name: string;
  params: readonly { key: string; value: string }[];
}

export type Status = 'RUNNING' | 'FINISHED' | 'FAILED' | 'KILLED';

export interface TrackedRun {
  /** Each key's point at its last step. */
  latest: ReadonlyMap<string, Pick<Point, 'step' | 'value'>>;
  /** Sends the points that lie past their key's last step, in order. */
  log(points: readonly Point[]): Promise<void>;
  setStatus(status: Status): Promise<void>;
}

const TAG = 'temperkit.run';
/** The most that MLflow takes in one request. */
const [MOST_POINTS, MOST_PARAMS, MOST_KEY_LENGTH] = [1000, 100, 250];

const number = z.coerce.number().catch(0);
const runSchema = z.object({
  info: z.object({ run_id: z.string() }),
  data: z
    .object({
      metrics: z.array(z.object({ key: z.string(), step: number, value: number })).default([]),
      params: z.array(z.object({ key: z.string() })).default([]),
    })
    .prefault({}),
});
const anything = z.object({});

/** MLflow refuses a whole request for one name that is not a plain relative path. */
export const keyOf = (name: string): string =>
  name
    .replace(/[^\p{L}\p{N}_. /-]/gu, '_')
    .slice(0, MOST_KEY_LENGTH)
    .split('/')
    .map((part) => part.replace(/^\.+|^$/, '_'))
    .join('/')
    .slice(0, MOST_KEY_LENGTH);

/** A recipe's numbers and switches, and its base. Other text may be a command, an address or a prompt. */
export function paramsOf(value: unknown, key = ''): RunDescription['params'] {
  if (isRecord(value) || Array.isArray(value))
    return Object.entries(value).flatMap(([name, inner]) => paramsOf(inner, key ? `${key}.${name}` : name));
  const isSafe = typeof value === 'number' || typeof value === 'boolean' || key === 'model.base';
  return isSafe ? [{ key: keyOf(key), value: String(value) }] : [];
}

function* inBatches<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

async function experimentNamed({ call }: MlflowServer, name: string, signal: AbortSignal): Promise<string> {
  const idSchema = z.object({ experiment_id: z.string() });
  const path = `experiments/get-by-name?experiment_name=${encodeURIComponent(name)}`;
  try {
    return (await call(path, undefined, z.object({ experiment: idSchema }), signal)).experiment.experiment_id;
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    return (await call('experiments/create', { name }, idSchema, signal)).experiment_id;
  }
}

/** Finds the run, or else creates it, and marks it as running. */
export async function openTrackedRun(
  server: MlflowServer,
  { id, experiment, name, params }: RunDescription,
  signal: AbortSignal,
): Promise<TrackedRun> {
  const { call } = server;
  const experimentId = await experimentNamed(server, experiment, signal);
  const search = { experiment_ids: [experimentId], filter: `tags."${TAG}" = '${id}'`, max_results: 1 };
  const { runs = [] } = await call('runs/search', search, z.object({ runs: z.array(runSchema).optional() }), signal);
  const created = {
    experiment_id: experimentId,
    run_name: name,
    start_time: Date.now(),
    tags: [{ key: TAG, value: id }],
  };
  const { info, data } = runs[0] ?? (await call('runs/create', created, z.object({ run: runSchema }), signal)).run;
  const post = async (path: string, body: object) =>
    void (await call(path, { run_id: info.run_id, ...body }, anything, signal));
  const setStatus = (status: Status) =>
    post('runs/update', { status, ...(status !== 'RUNNING' && { end_time: Date.now() }) });
  if (runs[0]) await setStatus('RUNNING');

  // MLflow never lets a parameter change.
  const known = new Set(data.params.map(({ key }) => key));
  const unknown = [...new Map(params.map((param) => [param.key, param])).values()].filter(({ key }) => !known.has(key));
  for (const batch of inBatches(unknown, MOST_PARAMS)) await post('runs/log-batch', { params: batch });

  const latest = new Map(data.metrics.map(({ key, ...point }) => [key, point]));
  return {
    latest,
    setStatus,
    async log(points) {
      const unsent = points.filter(({ key, step }) => step > (latest.get(key)?.step ?? -1));
      for (const metrics of inBatches(unsent, MOST_POINTS)) {
        await post('runs/log-batch', { metrics });
        for (const point of metrics) latest.set(point.key, point);
      }
    },
  };
}
