/** A client's images come as data. No path is read and no URL fetched, since a client could name what only the server reaches. */
import { createLimiter, fromParts, type Image, InputError, imagesOf, type Message } from '@temperkit/core';
import { imageFromDataUrl, MAX_IMAGE_PIXELS } from '@temperkit/images';

/** In one call. Decoding costs by the pixel, and a few bytes can spell millions. */
const MOST_PIXELS = 4 * MAX_IMAGE_PIXELS;
/** For the whole process, since a decoded image may take 200 MB. */
const inTurn = createLimiter(2);

/** Until `readImages` has decoded it, an image has nothing but its data URL. */
export const unreadImage = (source: string): Image => ({ hash: '', width: 0, height: 0, source });

/** A message's parts, with a line break between two texts. */
export const contentOf = (parts: readonly (string | Image)[]): ReturnType<typeof fromParts> =>
  fromParts(
    parts.map((part, i) => (typeof part === 'string' && typeof parts[i - 1] === 'string' ? `\n${part}` : part)),
  );

/** Decodes a request's images, in place. */
export async function readImages(messages: readonly Message[], signal?: AbortSignal): Promise<void> {
  let pixels = 0;
  for (const [index, image] of messages.flatMap(imagesOf).entries()) {
    Object.assign(image, await inTurn(() => imageFromDataUrl(image.source, `Image ${index + 1}`), signal));
    pixels += image.width * image.height;
    if (pixels > MOST_PIXELS) {
      throw new InputError(`The images have over ${MOST_PIXELS / 1e6} million pixels together. Scale them down.`);
    }
  }
}
