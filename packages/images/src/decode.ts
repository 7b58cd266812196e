/** Between an image file's bytes and its pixels. */
import { InputError, messageOf } from '@temperkit/core';

/** Rows of red, green and blue, from the top. */
export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

export const MAX_IMAGE_BYTES = 32 * 2 ** 20;
export const MAX_IMAGE_PIXELS = 64_000_000;

const MEDIA_TYPES: Record<string, string> = {
  png: 'image/png',
  jpeg: 'image/jpeg',
  webp: 'image/webp',
  gif: 'image/gif',
  tiff: 'image/tiff',
  heif: 'image/avif',
};
const ADVICE = 'Save it as PNG, JPEG, WebP, GIF, TIFF or AVIF.';

/** Loaded on first use, so that work on text never needs its binary. */
const loadSharp = async () => (await import('sharp')).default;

export function checkBytes(count: number, name: string): void {
  if (count <= MAX_IMAGE_BYTES) return;
  const size = (count / 2 ** 20).toFixed(1);
  throw new InputError(`${name} is ${size} MB, and an image may be ${MAX_IMAGE_BYTES / 2 ** 20} MB. Scale it down.`);
}

const refusing =
  (name: string, problem: string, advice: string) =>
  (cause: unknown): never => {
    throw new InputError(`${name} ${problem} (${messageOf(cause).split('\n')[0]}). ${advice}`, { cause });
  };

/** Reads no more than the header. `name` is for errors. */
export async function openBytes(bytes: Uint8Array, name: string) {
  checkBytes(bytes.length, name);
  if (bytes.length === 0) throw new InputError(`${name} is empty. Save the image again.`);
  // transformers reads the stored values, whatever colour profile comes with them.
  const image = (await loadSharp())(bytes, { limitInputPixels: false, ignoreIcc: true });
  const { format, compression, width, height } = await image
    .metadata()
    .catch(refusing(name, 'cannot be read as an image', ADVICE));
  const mediaType = compression === 'hevc' ? undefined : MEDIA_TYPES[format];
  if (!mediaType) throw new InputError(`${name} is in the format ${format}, which is not read. ${ADVICE}`);
  if (width * height > MAX_IMAGE_PIXELS) {
    throw new InputError(
      `${name} has ${width} × ${height} pixels, and an image may have ${MAX_IMAGE_PIXELS / 1e6} million. Scale it down.`,
    );
  }
  return { image, mediaType };
}

/** Upright, and with whatever is transparent on white. Of an animation, the first frame. */
export async function decodeBytes(bytes: Uint8Array, name: string): Promise<Pixels> {
  const { data, info } = await (await openBytes(bytes, name)).image
    .autoOrient()
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true })
    .catch(refusing(name, 'is cut short or damaged', 'Save or download it again.'));
  return { data, width: info.width, height: info.height };
}

const openPixels = async ({ data, width, height }: Pixels) =>
  (await loadSharp())(data, { raw: { width, height, channels: 3 } });

export const encodePng = async (pixels: Pixels): Promise<Uint8Array> => (await openPixels(pixels)).png().toBuffer();

/** A WebP that fits in a square. */
export const encodeSmall = async (pixels: Pixels, side: number): Promise<Uint8Array> =>
  (await openPixels(pixels)).resize(side, side, { fit: 'inside', withoutEnlargement: true }).webp().toBuffer();
