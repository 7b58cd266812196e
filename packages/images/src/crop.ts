import { InputError } from '@temperkit/core';
import type { Pixels } from './decode.ts';

/** In whole pixels. */
export interface Region {
  left: number;
  top: number;
  width: number;
  height: number;
}

export function crop(pixels: Pixels, { left, top, width, height }: Region): Pixels {
  const isWhole = [left, top, width - 1, height - 1].every((value) => Number.isInteger(value) && value >= 0);
  if (!isWhole || left + width > pixels.width || top + height > pixels.height) {
    throw new InputError(
      `crop: ${width} × ${height} pixels at (${left}, ${top}) are not within an image of ${pixels.width} × ${pixels.height}.`,
    );
  }
  const data = new Uint8Array(3 * width * height);
  for (let row = 0; row < height; row++) {
    const start = 3 * ((top + row) * pixels.width + left);
    data.set(pixels.data.subarray(start, start + 3 * width), 3 * row * width);
  }
  return { data, width, height };
}
