import { at, type Image, InputError, type Tool } from '@temperkit/core';
import { defineTool } from '@temperkit/harness';
import { crop, imageFromPixels, pixelsOf } from '@temperkit/images';
import { z } from 'zod';

const percent = z.number().min(0).max(100);

/** Crops around a point of one of `images`. The model's processor enlarges the part to fill a tile. */
export function zoomTool(images: readonly Image[]): Tool {
  const which = z.int().min(1).max(images.length).optional();
  return defineTool({
    name: 'zoom',
    description: 'Enlarges the image around x and y, in percent from its top left.',
    parameters: z.strictObject({
      x: percent,
      y: percent,
      factor: z.number().min(1).max(32).default(8),
      ...(images.length > 1 && { image: which }),
    }),
    async run({ x, y, factor, image = 1 }) {
      if (images.length === 0) throw new InputError('There is no image to zoom into.');
      const pixels = await pixelsOf(at(images, Number(image) - 1));
      // Near an edge the view moves in, and keeps its size.
      const view = (center: number, whole: number): [start: number, length: number] => {
        const length = Math.max(1, Math.round(whole / factor));
        return [Math.max(0, Math.min(whole - length, Math.round((center * whole) / 100 - length / 2))), length];
      };
      const [[left, width], [top, height]] = [view(x, pixels.width), view(y, pixels.height)];
      return { content: '', images: [await imageFromPixels(crop(pixels, { left, top, width, height }))] };
    },
  });
}
