import { digest } from '@temperkit/core/node';
import { isImage } from '@temperkit/images';

/** As `digest`, but an image counts by what it shows, wherever it is stored. */
export function contentDigest(values: Iterable<unknown>): string {
  const placeless = (_: string, value: unknown): unknown => (isImage(value) ? { ...value, source: undefined } : value);
  return digest(values, placeless);
}
