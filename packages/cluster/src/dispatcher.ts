/**
 * The side that hands jobs out. It alone knows what is outstanding: it looks at each job now and then, and adds again
 * whatever the server has lost. So the server needs no persistence, and events only make it notice sooner.
 */
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { type Bundle, type Dispatcher, InputError, type Job, OutageError, TemperkitError } from '@temperkit/core';
import type { Queue, QueueEvents } from 'bullmq';
import { BundleLost, dropBundle, getBundle, hasBundle, putBundle } from './bundles.ts';
import { type ClusterOptions, connect, type Envelope, type Outcome, stopKeyOf } from './connection.ts';

export interface Cluster extends Dispatcher {
  close(): Promise<void>;
}

const LOOK_EVERY_MS = 1000;
const LOOKS_TO_WARN = 10;
/** A job that kills every worker that takes it must end the run at last. */
const MOST_LOSSES = 5;
const GRACE_MS = 1000;
const KEPT = { age: 3600 };
const ERRORS = { input: InputError, outage: OutageError, failure: TemperkitError };

/** While the server is away a command waits, and an abort or a close must not wait with it. */
function until<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
  });
}

const briefly = (work: Promise<unknown>): Promise<unknown> =>
  until(AbortSignal.timeout(GRACE_MS), work).catch(() => {});

export async function connectCluster(options: ClusterOptions): Promise<Cluster> {
  const connection = await connect(options);
  const { Queue, QueueEvents } = connection.bullmq;
  const settings = { connection: connection.redis, prefix: connection.prefix };
  const lines = new Map<string, { queue: Queue<Envelope, Outcome>; events: QueueEvents; isWarned: boolean }>();
  const jobEvents = new EventEmitter();
  const sending = new Map<string, Promise<void>>();

  function lineOf(kind: string) {
    const known = lines.get(kind);
    if (known) return known;
    const line = {
      queue: new Queue<Envelope, Outcome>(kind, settings),
      events: new QueueEvents(kind, settings),
      isWarned: false,
    };
    for (const end of ['completed', 'failed'] as const)
      line.events.on(end, ({ jobId }: { jobId: string }) => jobEvents.emit(jobId));
    line.events.on('progress', ({ jobId, data }) => jobEvents.emit(`news ${jobId}`, data));
    // The connection has already warned.
    line.events.on('error', () => {});
    line.queue.on('error', () => {});
    lines.set(kind, line);
    return line;
  }

  function send(bundle: Bundle): Promise<void> {
    const work =
      sending.get(bundle.key) ??
      hasBundle(connection, bundle.key)
        .then((isThere) => (isThere ? undefined : putBundle(connection, bundle)))
        .finally(() => sending.delete(bundle.key));
    sending.set(bundle.key, work);
    return work;
  }

  const askToStop = (id: string) => connection.redis.set(stopKeyOf(connection, id), 1, 'EX', KEPT.age);

  /** Returns the outcome, or nothing if the job is to be added again. */
  async function tryOnce(
    id: string,
    { kind, hash, data, bundle }: Job,
    signal: AbortSignal,
    stop: AbortSignal | undefined,
  ): Promise<Outcome | Error | undefined> {
    const line = lineOf(kind);
    if (bundle) await send(bundle);
    signal.throwIfAborted();
    const ended = once(jobEvents, id);
    await line.queue.add(
      kind,
      { hash, data, bundle: bundle?.key },
      { jobId: id, removeOnComplete: KEPT, removeOnFail: KEPT },
    );
    for (let looks = 1; !signal.aborted; looks++) {
      await until(AbortSignal.timeout(LOOK_EVERY_MS), ended).catch(() => {});
      const job = await line.queue.getJob(id);
      if (!job) break;
      if (job.finishedOn) return job.returnvalue ?? new OutageError(job.failedReason);
      if (stop?.aborted) {
        if (!(await job.isActive()) && !(await job.isCompleted())) break;
        await askToStop(id);
      }
      if (bundle) await send(bundle);
      if (looks === LOOKS_TO_WARN && !line.isWarned && (await line.queue.getWorkersCount()) === 0) {
        line.isWarned = true;
        options.onWarning?.(`No worker of the cluster "${connection.prefix}" takes ${kind} jobs. Waiting for one.`);
      }
    }
    return undefined;
  }

  return {
    async run(job, { into, signal = new AbortController().signal, stop, onNews = () => {} } = {}) {
      for (let losses = 0; ; ) {
        stop?.throwIfAborted();
        // A new id each time, so that nothing is accepted from a worker that was given up on.
        const id = randomUUID();
        jobEvents.on(`news ${id}`, onNews);
        try {
          const outcome = await until(signal, tryOnce(id, job, signal, stop));
          if (outcome instanceof Error && ++losses === MOST_LOSSES) {
            throw new OutageError(`A ${job.kind} job was lost ${losses} times, the last because: ${outcome.message}`);
          }
          if (!outcome || outcome instanceof Error) continue;
          if ('error' in outcome) throw new ERRORS[outcome.kind](outcome.error);
          const { result, left } = outcome;
          if (left && into) await until(signal, getBundle(connection, { key: left, directory: into }));
          if (left) await briefly(dropBundle(connection, left));
          return result;
        } catch (error) {
          if (!(error instanceof BundleLost)) throw error;
        } finally {
          jobEvents.removeAllListeners(id).removeAllListeners(`news ${id}`);
          // A job that a worker still holds cannot be removed, and would keep its place from the next.
          await briefly(
            lineOf(job.kind)
              .queue.remove(id)
              .then<unknown>((removed) => removed || askToStop(id)),
          );
        }
      }
    },
    forget: async (key) => void (await briefly(dropBundle(connection, key))),
    async close() {
      await briefly(Promise.all([...lines.values()].flatMap(({ queue, events }) => [queue.close(), events.close()])));
      for (const { events } of lines.values()) void events.disconnect().catch(() => {});
      connection.redis.disconnect();
    },
  };
}
