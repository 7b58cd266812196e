import type { Image } from '@temperkit/core';
import { thumbnailOf } from '@temperkit/images';
import { keptImage } from '@temperkit/trainer';

const SIDE = 320;

/** Small copies of a run's images as data URLs of about 15 kB, by hash. One whose file is gone is left out. */
export async function thumbnailsOf(
  directory: string,
  images: readonly Image[],
  most: number,
): Promise<Record<string, string>> {
  const thumbnails: Record<string, string> = {};
  for (const image of [...new Map(images.map((each) => [each.hash, each])).values()].slice(0, most)) {
    const url = await thumbnailOf(keptImage(directory, image), SIDE).catch(() => undefined);
    if (url) thumbnails[image.hash] = url;
  }
  return thumbnails;
}
