export { crop, type Region } from './crop.ts';
export { MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS, type Pixels } from './decode.ts';
export {
  imageBytes,
  imageFromBytes,
  imageFromDataUrl,
  imageFromFile,
  imageFromPixels,
  inlineImages,
  pixelsOf,
  thumbnailOf,
} from './image.ts';
export { type ImageProcessor, readImageProcessor } from './processor.ts';
export { resize, type Size } from './resize.ts';
export { imageSchema, isImage, mediaSchema } from './schema.ts';
export { gridOf, tilesOf } from './tiles.ts';
