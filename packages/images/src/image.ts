/** Makes `Image`s, each checked by decoding all of it, and reads them again. */
import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { codeOf, type Image, InputError, type Message, messageOf } from '@temperkit/core';
import { checkBytes, decodeBytes, encodePng, encodeSmall, openBytes, type Pixels } from './decode.ts';

const DATA_URL = /^data:[^,]{0,200};base64,/i;

/** Of the pixels, since the bytes that hold them depend on the encoder and its version. */
const hashOf = ({ data, width, height }: Pixels): string =>
  createHash('sha256').update(`${width}x${height}\n`).update(data).digest('hex');
const imageOf = (pixels: Pixels, source: string): Image => ({
  hash: hashOf(pixels),
  width: pixels.width,
  height: pixels.height,
  source,
});

const dataUrlOf = async (bytes: Uint8Array, name: string): Promise<string> =>
  `data:${(await openBytes(bytes, name)).mediaType};base64,${Buffer.from(bytes).toString('base64')}`;

function bytesInDataUrl(url: string, name: string): Uint8Array {
  const [head] = DATA_URL.exec(url) ?? [];
  if (!head) throw new InputError(`${name} is not a data URL. Give the image as data:image/png;base64,….`);
  checkBytes(((url.length - head.length) * 3) / 4, name);
  return Buffer.from(url.slice(head.length), 'base64');
}

async function bytesInFile(path: string): Promise<Uint8Array> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new InputError(`${path} is not a file. Name an image.`);
    checkBytes(file.size, `The image ${path}`);
    return await readFile(path);
  } catch (cause) {
    if (InputError.is(cause)) throw cause;
    const problem = codeOf(cause) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(cause)})`;
    throw new InputError(`The image ${path} ${problem}. Correct its path.`, { cause });
  }
}

/** An image that holds its bytes. `name` is for errors. */
export const imageFromBytes = async (bytes: Uint8Array, name = 'The image'): Promise<Image> =>
  imageOf(await decodeBytes(bytes, name), await dataUrlOf(bytes, name));

/** It reads no file and fetches nothing, whatever `url` is, so it is safe for what a client sends. */
export const imageFromDataUrl = async (url: string, name = 'The image'): Promise<Image> =>
  imageFromBytes(bytesInDataUrl(url, name), name);

/** An image that stays in its file, which must not change while it is in use. */
export async function imageFromFile(file: string): Promise<Image> {
  const path = resolve(file);
  return imageOf(await decodeBytes(await bytesInFile(path), `The image ${path}`), path);
}

/** As a PNG. */
export const imageFromPixels = async (pixels: Pixels): Promise<Image> =>
  imageOf(pixels, await dataUrlOf(await encodePng(pixels), 'The image'));

const isInline = ({ source }: Image): boolean => source.startsWith('data:');
const nameOf = (image: Image): string => `The image ${isInline(image) ? image.hash.slice(0, 12) : image.source}`;

/** The bytes of its file. */
export const imageBytes = async (image: Image): Promise<Uint8Array> =>
  isInline(image) ? bytesInDataUrl(image.source, nameOf(image)) : bytesInFile(image.source);

/** Throws unless they still have its hash. */
export async function pixelsOf(image: Image): Promise<Pixels> {
  const pixels = await decodeBytes(await imageBytes(image), nameOf(image));
  if (hashOf(pixels) === image.hash) return pixels;
  throw new InputError(`${nameOf(image)} has changed since it was first read. Restore it, or start again.`);
}

/** A data URL for a page to show, of at most `side` pixels each way. */
export const thumbnailOf = async (image: Image, side: number): Promise<string> =>
  dataUrlOf(await encodeSmall(await pixelsOf(image), side), nameOf(image));

/** The same messages with their images' bytes in them, for another machine or a later day. */
export function inlineImages(messages: readonly Message[]): Promise<Message[]> {
  const inline = async (image: Image): Promise<Image> =>
    isInline(image) ? image : { ...image, source: await dataUrlOf(await imageBytes(image), nameOf(image)) };
  return Promise.all(
    messages.map(async (message) =>
      'images' in message && message.images
        ? { ...message, images: await Promise.all(message.images.map(inline)) }
        : message,
    ),
  );
}
