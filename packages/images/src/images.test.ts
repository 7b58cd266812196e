import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom, fromParts, partsOf } from '@temperkit/core';
import fc from 'fast-check';
import sharp from 'sharp';
import { afterAll, expect, it } from 'vitest';
import {
  crop,
  gridOf,
  imageFromBytes,
  imageFromDataUrl,
  imageFromFile,
  imageFromPixels,
  inlineImages,
  MAX_IMAGE_BYTES,
  pixelsOf,
  readImageProcessor,
  resize,
  tilesOf,
} from './index.ts';

const MODEL = fileURLToPath(new URL('../../engine/fixtures/idefics3', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'temperkit-images-'));
afterAll(() => rmSync(folder, { recursive: true }));

function noise(width, height, seed = 0) {
  const random = createRandom(seed);
  return { width, height, data: new Uint8Array(3 * width * height).map(() => 256 * random()) };
}
const open = ({ data, width, height }, channels = 3) => sharp(data, { raw: { width, height, channels } });
const valuesOf = async (bytes) => [...(await pixelsOf(await imageFromBytes(bytes))).data];

it('cuts the very tiles that transformers cuts, whole and split', async () => {
  const processor = readImageProcessor(MODEL);
  const pictures = await Promise.all(
    ['wide.png', 'tall.png'].map(async (name) => pixelsOf(await imageFromFile(join(MODEL, name)))),
  );
  const { conversations } = JSON.parse(readFileSync(join(MODEL, 'expected.json'), 'utf8'));
  expect(conversations.map(({ split }) => split)).toEqual([false, true]);
  for (const { split, tiles } of conversations) {
    const own = pictures.flatMap((pixels) => tilesOf(pixels, processor, { split }));
    expect(own.reduce((hash, { data }) => hash.update(data), createHash('sha256')).digest('hex')).toBe(tiles);
  }
});

it('has a full tile for each place in the grid, whatever the shape', () => {
  const processor = readImageProcessor(MODEL);
  const side = fc.integer({ min: 1, max: 300 });
  const check = fc.property(side, side, (width, height) => {
    const { rows, columns } = gridOf({ width, height }, processor);
    const sizes = tilesOf(noise(width, height), processor, { split: true }).map(({ data }) => data.length);
    expect(sizes).toEqual(Array(rows * columns + 1).fill(3 * 16 * 16));
  });
  fc.assert(check, { seed: 1, numRuns: 40 });
});

it('resizes a flat stretch as it would were it not known to be flat', () => {
  const flat = { width: 60, height: 9, data: new Uint8Array(1620).map((_, i) => (i % 180 < 90 ? 255 : 37)) };
  // Noise in one channel leaves no two neighbours equal, and the other channels as they were.
  const rough = { ...flat, data: flat.data.map((value, i) => (i % 3 === 2 ? (i * 7) % 251 : value)) };
  for (const width of [7, 23, 211]) {
    const [a, b] = [flat, rough].map((pixels) =>
      resize(pixels, { width, height: 20 }).data.filter((_, i) => i % 3 < 2),
    );
    expect(a).toEqual(b);
  }
});

it('stands a photo upright by its tag, and reads what is transparent as white', async () => {
  const pixels = noise(4, 2);
  const turned = await open(pixels).rotate(270).png().toBuffer();
  const tagged = await sharp(turned).withMetadata({ orientation: 6 }).png().toBuffer();
  expect((await imageFromBytes(tagged)).hash).toBe((await imageFromPixels(pixels)).hash);
  expect(await imageFromBytes(await sharp(turned).withMetadata({ orientation: 6 }).jpeg().toBuffer())).toMatchObject({
    width: 4,
    height: 2,
  });

  const glass = { width: 2, height: 1, data: Uint8Array.of(0, 0, 0, 0, 10, 20, 30, 255) };
  for (const palette of [false, true]) {
    expect(await valuesOf(await open(glass, 4).png({ palette }).toBuffer())).toEqual([255, 255, 255, 10, 20, 30]);
  }
});

it('gives the same hash however the same pixels are saved', async () => {
  const gray = { width: 3, height: 1, data: Uint8Array.of(0, 0, 0, 90, 90, 90, 255, 255, 255) };
  const ways = [
    open(gray).png({ compressionLevel: 0 }),
    open(gray).toColourspace('b-w').png(),
    open(gray).toColourspace('b-w').ensureAlpha().png(),
    open(gray).toColourspace('rgb16').png(),
    open(gray).webp({ lossless: true }),
    open(gray).tiff({ compression: 'lzw' }),
    open(gray).gif(),
  ];
  const hashes = await Promise.all(ways.map(async (way) => (await imageFromBytes(await way.toBuffer())).hash));
  expect(hashes).toEqual(ways.map(() => hashes[0]));
  expect((await imageFromPixels(gray)).hash).toBe(hashes[0]);
  expect((await imageFromPixels({ ...gray, width: 1, height: 3 })).hash).not.toBe(hashes[0]);
});

it('names an image that is missing, cut short, too large or no image', async () => {
  for (const format of ['png', 'jpeg', 'webp']) {
    const whole = await open(noise(200, 200)).toFormat(format).toBuffer();
    await expect(imageFromBytes(whole.subarray(0, whole.length * 0.7), 'It')).rejects.toThrow(
      /^It (is cut short|cannot be read)/,
    );
  }
  const wide = await sharp({ create: { width: 8001, height: 8000, channels: 3, background: 'white' } })
    .toColourspace('b-w')
    .png()
    .toBuffer();
  await expect(imageFromBytes(wide)).rejects.toThrow('8001 × 8000 pixels');
  await expect(
    imageFromBytes(Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>')),
  ).rejects.toThrow('format svg');
  await expect(imageFromBytes(Buffer.from('<html>404</html>'))).rejects.toThrow('cannot be read as an image');
  await expect(imageFromBytes(new Uint8Array())).rejects.toThrow('is empty');
  const file = join(folder, 'large.png');
  await expect(imageFromFile(file)).rejects.toThrow(`${file} does not exist`);
  await expect(imageFromFile(folder)).rejects.toThrow('is not a file');
  writeFileSync(file, '');
  truncateSync(file, 2 * MAX_IMAGE_BYTES);
  await expect(imageFromFile(file)).rejects.toThrow('is 64.0 MB');
  await expect(imageFromDataUrl(join(MODEL, 'wide.png'))).rejects.toThrow('is not a data URL');
  expect(() => crop(noise(4, 4), { left: 2, top: 0, width: 3, height: 1 })).toThrow('not within');
});

it('notices that a file has changed, unless the image was inlined before', async () => {
  const file = join(folder, 'changing.png');
  await open(noise(5, 5, 1)).toFile(file);
  const image = await imageFromFile(file);
  const [{ images }] = await inlineImages([{ role: 'user', content: '', images: [image] }]);
  await open(noise(5, 5, 2)).toFile(file);
  await expect(pixelsOf(image)).rejects.toThrow('has changed');
  expect([...(await pixelsOf(images[0])).data]).toEqual([...noise(5, 5, 1).data]);
});

it('keeps the order of text and images through a message', () => {
  const image = fc.nat(9).map((width) => ({ hash: '', width, height: 1, source: '' }));
  const check = fc.property(fc.array(fc.oneof(fc.string(), image)), (parts) => {
    const spelled = (list) => list.map((part) => (typeof part === 'string' ? part : `\0${part.width}`)).join('');
    expect(spelled(partsOf(fromParts(parts)))).toBe(spelled(parts));
  });
  fc.assert(check, { seed: 1 });
});
