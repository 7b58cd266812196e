import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import { InputError, type JobContext, type JobHandler, messageOf, OutageError } from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import type { Job } from 'bullmq';
import { BundleLost, getBundle, putBundle } from './bundles.ts';
import { type ClusterOptions, connect, type Envelope, type Outcome, stopKeyOf } from './connection.ts';

export interface WorkerOptions extends ClusterOptions {
  /** Identifies this worker's project. */
  hash: string;
  /** By kind of job. */
  jobs: Record<string, { handle: JobHandler; concurrency: number }>;
  /** How long after a worker's death its jobs are begun again, give or take a half. Default 30,000. */
  leaseMs?: number;
  /** Aborting gives the jobs in hand back. */
  signal: AbortSignal;
  onReady?(): void;
}

/** How long a worker that stops waits for its jobs to send back what they have, and how long if the server is away. */
const [GRACE_MS, OUTAGE_GRACE_MS] = [30_000, 5000];
const LOOK_EVERY_MS = 500;

/** Works until the signal aborts. It rejects, having given the job back, if it is handed one of another project. */
export async function serveJobs(options: WorkerOptions): Promise<void> {
  const { hash, jobs, leaseMs = 30_000 } = options;
  const connection = await connect(options);
  const { WaitingError, Worker } = connection.bullmq;
  const refusal = new AbortController();
  const signal = anySignal(options.signal, refusal.signal);

  async function work(handle: JobHandler, job: Job<Envelope>): Promise<Outcome> {
    let left: string | undefined;
    const stop = new AbortController();
    const looking = setInterval(async () => {
      if (connection.redis.status !== 'ready') return;
      if (await connection.redis.exists(stopKeyOf(connection, job.id)).catch(() => 0)) stop.abort();
    }, LOOK_EVERY_MS);
    const onStop = (): void => stop.abort(signal.reason);
    signal.addEventListener('abort', onStop);
    setMaxListeners(Number.POSITIVE_INFINITY, stop.signal);
    const context: JobContext = {
      fetch: (directory) => getBundle(connection, { key: job.data.bundle ?? 'a bundle', directory }),
      leave(directory) {
        left = `left-${randomUUID()}`;
        return putBundle(connection, { key: left, directory });
      },
      tell: (news) => void job.updateProgress(Object(news)).catch(() => {}),
      signal: stop.signal,
    };
    try {
      return { result: await handle(job.data.data, context), left };
    } catch (error) {
      if (error instanceof BundleLost) throw error;
      const kind = InputError.is(error) ? 'input' : OutageError.is(error) ? 'outage' : 'failure';
      return { error: `On a worker: ${messageOf(error)}`, kind };
    } finally {
      clearInterval(looking);
      signal.removeEventListener('abort', onStop);
    }
  }

  const workers = Object.entries(jobs).map(([kind, { handle, concurrency }]) => {
    const take = async (job: Job<Envelope>, token?: string): Promise<Outcome> => {
      if (job.data.hash !== hash) {
        const advice =
          'Give the worker the same recipe, data, model, seed and settings, or give each project its own cluster name.';
        refusal.abort(
          new InputError(`The queue has work for project ${job.data.hash}, and this is ${hash}. ${advice}`),
        );
      }
      const outcome = signal.aborted ? undefined : await work(handle, job);
      if (outcome && ('result' in outcome || !signal.aborted)) return outcome;
      await job.moveToWait(token);
      throw new WaitingError();
    };
    const leases = { lockDuration: leaseMs, stalledInterval: leaseMs / 2, maxStalledCount: 0 };
    const worker = new Worker(kind, take, {
      connection: connection.redis,
      prefix: connection.prefix,
      concurrency,
      ...leases,
    });
    // The connection warns of an outage, and a lease that was lost in one is the dispatcher's to make good.
    return worker.on('error', () => {});
  });

  await Promise.all(workers.map((worker) => worker.waitUntilReady()));
  options.onReady?.();
  if (!signal.aborted) await once(signal, 'abort');
  const closed = Promise.all(workers.map((worker) => worker.close()));
  const graceMs = connection.redis.status === 'ready' ? GRACE_MS : OUTAGE_GRACE_MS;
  await Promise.race([closed, once(AbortSignal.timeout(graceMs), 'abort')]);
  for (const worker of workers) void worker.disconnect().catch(() => {});
  connection.redis.disconnect();
  refusal.signal.throwIfAborted();
}
