/** Folders in the queue server: a hash of chunks, which counts only once its list of files is there too. */
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, readdir, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { type Bundle, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import type { Connection } from './connection.ts';

const CHUNK_BYTES = 4 * 2 ** 20;
/** What a killed run leaves goes by itself. Asking after a bundle keeps it. */
const KEPT_SECONDS = 3600;
const LIST = 'files';

const isInside = (path: string): boolean => path.split('/').every((part) => /^[^\\\0]+$/.test(part) && part !== '..');
const listSchema = z.array(z.object({ path: z.string().refine(isInside), chunks: z.int().min(0), sha256: z.string() }));

/** The server restarted without it, or it expired. Whoever holds the folder sends it again. */
export class BundleLost extends TemperkitError {}

const keyOf = ({ prefix }: Connection, key: string): string => `${prefix}:bundle:${key}`;

export async function hasBundle(connection: Connection, key: string): Promise<boolean> {
  await connection.redis.expire(keyOf(connection, key), KEPT_SECONDS);
  return (await connection.redis.hexists(keyOf(connection, key), LIST)) === 1;
}

export async function dropBundle(connection: Connection, key: string): Promise<void> {
  await connection.redis.unlink(keyOf(connection, key));
}

export async function putBundle(connection: Connection, { key, directory }: Bundle): Promise<void> {
  const { redis } = connection;
  const staging = keyOf(connection, `partial-${randomUUID()}`);
  const put = (field: string, value: Buffer | string) =>
    Promise.all([redis.hset(staging, field, value), redis.expire(staging, KEPT_SECONDS)]);
  const files: z.infer<typeof listSchema> = [];
  for (const name of await readdir(directory, { recursive: true })) {
    if (!(await stat(join(directory, name))).isFile()) continue;
    const hash = createHash('sha256');
    let chunks = 0;
    for await (const chunk of createReadStream(join(directory, name), { highWaterMark: CHUNK_BYTES })) {
      hash.update(chunk);
      await put(`${files.length}:${chunks++}`, chunk);
    }
    files.push({ path: name.replaceAll(sep, '/'), chunks, sha256: hash.digest('hex') });
  }
  await put(LIST, JSON.stringify(files));
  const fields = files.reduce((sum, { chunks }) => sum + chunks, 1);
  if ((await redis.hlen(staging)) !== fields) throw new BundleLost(`The queue server lost a part of ${key}.`);
  await redis.rename(staging, keyOf(connection, key));
}

export async function getBundle(connection: Connection, { key, directory }: Bundle): Promise<void> {
  const get = async (field: string): Promise<Buffer> => {
    const value = await connection.redis.hgetBuffer(keyOf(connection, key), field);
    if (value) return value;
    throw new BundleLost(`The queue server no longer has ${key}.`);
  };
  await mkdir(directory, { recursive: true });
  for (const [index, { path, chunks, sha256 }] of listSchema.parse(JSON.parse(`${await get(LIST)}`)).entries()) {
    await mkdir(dirname(join(directory, path)), { recursive: true });
    const [hash, file] = [createHash('sha256'), await open(join(directory, path), 'w')];
    try {
      for (let chunk = 0; chunk < chunks; chunk++) {
        const bytes = await get(`${index}:${chunk}`);
        hash.update(bytes);
        await file.writeFile(bytes);
      }
    } finally {
      await file.close();
    }
    if (hash.digest('hex') !== sha256) throw new TemperkitError(`${path} of ${key} was damaged on its way.`);
  }
}
