/** Reads and checks every image that a file's rows name. */
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Image, InputError, imagesOf, type Message } from '@temperkit/core';
import { isDatasetAddress } from '@temperkit/hub';
import { imageFromDataUrl, imageFromFile } from '@temperkit/images';
import { imageFromUrl } from './image-download.ts';

/** A path counts from the folder of `file`. */
export function createImageLoader(file: string, signal?: AbortSignal): (messages: readonly Message[]) => Promise<void> {
  // Many questions are often about one picture.
  const named = new Map<string, Promise<Image>>();

  async function readNamed(source: string): Promise<Image> {
    if (/^https?:\/\//i.test(source)) return imageFromUrl(source, signal);
    if (isDatasetAddress(file)) {
      throw new InputError(
        `its image is the path ${source}, and a data set on the hub may name no file of this machine.`,
      );
    }
    const path = source.startsWith('file:///') ? fileURLToPath(source) : source.replaceAll('\\', '/');
    return imageFromFile(resolve(dirname(file), path));
  }

  function read(source: string): Promise<Image> {
    if (source === '') throw new InputError('an image has no path, URL or bytes. Add one.');
    if (source.startsWith('data:')) return imageFromDataUrl(source, 'its image');
    const image = named.get(source) ?? readNamed(source);
    named.set(source, image);
    return image;
  }

  // In place, since the rows are the reader's own, and each kind of row keeps its messages somewhere else.
  return async (messages) => {
    for (const image of messages.flatMap(imagesOf)) Object.assign(image, await read(image.source));
  };
}
