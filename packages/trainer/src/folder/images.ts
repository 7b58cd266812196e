/** The run's `images/`: each image that a log names, once, so that logs stay small and the run stands alone. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';
import type { Image } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { imageBytes, isImage } from '@temperkit/images';

const IMAGES = 'images';
const KEPT = /^images\/[\da-f]{64}(\.\w+)?$/;

function placeOf({ hash, source }: Image): string {
  const type = /^data:image\/(\w+);/.exec(source)?.[1];
  return `${IMAGES}/${hash}${type ? `.${type}` : (/^\.\w+$/.exec(extname(source))?.[0] ?? '')}`;
}

/** The record as JSON, in which each image's `source` is its file in the run, which this writes. */
export async function keepImages(directory: string, record: object): Promise<string> {
  const found = new Map<string, Image>();
  const text = JSON.stringify(record, (_, value: unknown) => {
    if (!isImage(value)) return value;
    found.set(placeOf(value), value);
    return { ...value, source: placeOf(value) };
  });
  for (const [place, image] of found) {
    if (existsSync(join(directory, place))) continue;
    await mkdir(join(directory, IMAGES), { recursive: true });
    await writeAtomic(join(directory, place), await imageBytes(image), { shared: true });
  }
  return text;
}

/** An image from a run's log, ready to be read. Whatever the log says, it lies within that run. */
export const keptImage = (directory: string, image: Image): Image => ({
  ...image,
  source: resolve(directory, KEPT.test(image.source) ? image.source : `${IMAGES}/${image.hash}`),
});
