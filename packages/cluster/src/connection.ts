import { InputError, messageOf, OutageError } from '@temperkit/core';
import { ifNotInstalled } from '@temperkit/core/node';
import type { Redis } from 'ioredis';

export interface ClusterOptions {
  /** Of a Valkey or Redis server, such as `redis://10.0.0.5:6379`. There is no default. */
  url: string;
  /** Keeps projects on one server apart. Default `temperkit`. */
  name?: string;
  /** Called for each outage that is being waited out. */
  onWarning?(message: string): void;
}

export interface Connection {
  redis: Redis;
  prefix: string;
  bullmq: typeof import('bullmq');
}

export interface Envelope {
  hash: string;
  data: unknown;
  bundle: string | undefined;
}

/** A job's own failure is a result, so that BullMQ's failures are only ever those of the cluster. */
export type Outcome =
  { result: unknown; left: string | undefined } | { error: string; kind: 'input' | 'outage' | 'failure' };

/** While it exists, the worker that has this job aborts it. */
export const stopKeyOf = ({ prefix }: Connection, id: string | undefined): string => `${prefix}:stop:${id}`;

const MOST_RETRY_MS = 1000;

/** The server must be there at first. From then on, commands wait for it to come back. */
export async function connect({ url, name = 'temperkit', onWarning }: ClusterOptions): Promise<Connection> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname || !/^rediss?:$/.test(parsed.protocol)) {
    throw new InputError("The cluster's address must be like redis://10.0.0.5:6379, or rediss:// for TLS.");
  }
  if (!/^[\w-]{1,64}$/.test(name)) throw new InputError("A cluster's name has up to 64 letters, digits, - and _.");
  const [bullmq, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]).catch(
    ifNotInstalled('A cluster', ['bullmq@6', 'ioredis@5']),
  );
  const retryStrategy = (times: number): number => Math.min(50 * times, MOST_RETRY_MS);
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null, retryStrategy });
  let latest: unknown;
  redis.on('error', (error) => {
    latest = error;
  });
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    throw new OutageError(`The queue server at ${parsed.host} cannot be used: ${messageOf(latest ?? error)}`);
  }
  const warn = (): void => {
    onWarning?.(`Lost the queue server at ${parsed.host}. Waiting for it.`);
    redis.once('ready', () => redis.once('reconnecting', warn));
  };
  redis.once('reconnecting', warn);
  return { redis, prefix: name, bullmq };
}
