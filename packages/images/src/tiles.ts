/** Cuts an image into the squares that a vision tower reads. Sizes round as they do in transformers. */
import { crop } from './crop.ts';
import type { Pixels } from './decode.ts';
import type { ImageProcessor } from './processor.ts';
import { resize, type Size } from './resize.ts';

/** Gives the longer side a length, and the other what `round` makes of its share. */
function withLongerSide({ width, height }: Size, length: number, round: (other: number) => number): Size {
  const ratio = width / height;
  return width >= height
    ? { width: length, height: round(Math.trunc(length / ratio)) }
    : { width: round(Math.trunc(length * ratio)), height: length };
}

const scaledSize = (size: Size, { longestEdge }: ImageProcessor): Size =>
  withLongerSide(size, longestEdge, (other) => Math.max(1, other + (other % 2)));

/** The tiles of an image that is split. Unless that is one, the whole image follows them as a further tile. */
export function gridOf(size: Size, processor: ImageProcessor): { rows: number; columns: number } {
  const { tileSize } = processor;
  const roundUp = (length: number): number => Math.max(1, Math.ceil(length / tileSize)) * tileSize;
  const scaled = scaledSize(size, processor);
  const { width, height } = withLongerSide(scaled, roundUp(Math.max(scaled.width, scaled.height)), roundUp);
  return { rows: height / tileSize, columns: width / tileSize };
}

/** One tile, or with `split` those of the grid, row by row, and then the whole. */
export function tilesOf(pixels: Pixels, processor: ImageProcessor, { split = false } = {}): Pixels[] {
  const { tileSize } = processor;
  const { rows, columns } = split ? gridOf(pixels, processor) : { rows: 1, columns: 1 };
  const stretched = resize(pixels, scaledSize(pixels, processor), {
    width: columns * tileSize,
    height: rows * tileSize,
  });
  if (rows * columns === 1) return [stretched];
  const tiles = Array.from({ length: rows * columns }, (_, index) => {
    const [left, top] = [(index % columns) * tileSize, Math.floor(index / columns) * tileSize];
    return crop(stretched, { left, top, width: tileSize, height: tileSize });
  });
  return [...tiles, resize(stretched, { width: tileSize, height: tileSize })];
}
