/**
 * Trajectory logs in chunks, which the page unpacks only when a filter needs them.
 *
 * Listing a log's chunks reads a few bytes of each, so a served page opens at once however long the run is.
 */
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { imagesOf } from '@temperkit/core';
import { trajectoryLog } from '@temperkit/trainer';
import { ifPresent } from './files.ts';
import { type GroupContext, groupOf } from './groups.ts';
import { boundariesOf, bytesOf, lineStart, linesOf } from './log-lines.ts';
import type { Chunk, ChunkContent, Group } from './report.ts';
import type { Audit } from './scorepads.ts';
import { thumbnailsOf } from './thumbnails.ts';

const CHUNK_BYTES = 2 << 20;
const OPENING_BYTES = 256;
/** A saved page holds no more than this of packed chunks, made from no more than this of the logs. */
const MOST_BYTES = { packed: 20e6, read: 500e6 };
const MOST_IMAGES = 300;
const ID = /^([\w-]+)\.(\d+)-(\d+)$/;

export interface ChunkContext extends GroupContext {
  directory: string;
  audit: Audit;
}

export async function listChunks(directory: string, stage: string): Promise<Chunk[]> {
  const listed = await ifPresent(join(directory, trajectoryLog(stage)), async (file) => {
    const stepAt = async (offset: number): Promise<number> =>
      Number(/"step":(\d+)/.exec((await bytesOf(file, offset, offset + OPENING_BYTES)).toString())?.[1] ?? 0);
    const boundaries = await boundariesOf(file, CHUNK_BYTES);
    const chunks: Chunk[] = [];
    for (const [index, end] of boundaries.slice(1).entries()) {
      const start = boundaries[index] ?? 0;
      const [firstStep, lastStep] = [await stepAt(start), await stepAt(await lineStart(file, end - 1))];
      chunks.push({ id: `${stage}.${start}-${end}`, stage, firstStep, lastStep, bytes: end - start });
    }
    return chunks;
  });
  return listed ?? [];
}

/** A `ChunkContent` as gzipped JSON in base64, or `undefined` for what is no chunk's id. */
export async function packChunk(context: ChunkContext, id: string, mostImages = MOST_IMAGES) {
  const { directory, audit } = context;
  const [, stage, start, end] = ID.exec(id) ?? [];
  if (!stage) return undefined;
  const groups: Group[] = [];
  await ifPresent(join(directory, trajectoryLog(stage)), async (file) => {
    for await (const { offset, bytes } of linesOf(file, Number(start), Number(end))) {
      const group = await groupOf(bytes.toString(), { stage, offset }, context);
      if (group) groups.push({ ...group, scorepad: await audit.scorepadOf(group) });
    }
  });
  const images = groups.flatMap(({ attempts }) => attempts.flatMap(({ turns }) => turns.flatMap(imagesOf)));
  const content: ChunkContent = { groups, thumbnails: await thumbnailsOf(directory, images, mostImages) };
  return (await promisify(gzip)(JSON.stringify(content), { level: 4 })).toString('base64');
}

/** A log's ends first, and then ever more finely between them, so that any first few are spread over it. */
export function depthOf(index: number, count: number): number {
  let depth = 0;
  for (let stride = 2 ** Math.ceil(Math.log2(count)); index % stride !== 0 && index < count - 1; stride /= 2) depth++;
  return depth;
}

/** The chunks, with the content of as many as one file can bear. */
export async function withContent(context: ChunkContext, logs: readonly Chunk[][]): Promise<Chunk[]> {
  const ranked = logs
    .flatMap((chunks) => chunks.map((chunk, index) => ({ chunk, depth: depthOf(index, chunks.length) })))
    .sort((a, b) => a.depth - b.depth);
  const mostImages = Math.ceil(MOST_IMAGES / ranked.length);
  const contents = new Map<Chunk, string | undefined>();
  let [packed, read] = [0, 0];
  const queue = ranked.values();
  // Two at a time, since one is compressed on another thread while the next is parsed.
  const work = async (): Promise<void> => {
    for (const { chunk } of queue) {
      if (packed > MOST_BYTES.packed || read > MOST_BYTES.read) return;
      read += chunk.bytes;
      const content = await packChunk(context, chunk.id, mostImages);
      contents.set(chunk, content);
      packed += content?.length ?? 0;
    }
  };
  await Promise.all([work(), work()]);
  return logs.flat().map((chunk) => ({ ...chunk, content: contents.get(chunk) }));
}
