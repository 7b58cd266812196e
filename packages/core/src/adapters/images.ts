import { InputError } from '../errors.ts';
import type { Image } from '../images.ts';

export function dataOf({ source }: Image): { url: string; mediaType: string; base64: string } {
  const [head, mediaType] = /^data:([\w/]+);base64,/.exec(source) ?? [];
  if (head && mediaType) return { url: source, mediaType, base64: source.slice(head.length) };
  throw new InputError(
    `A server cannot read the image ${source}. Pass the messages through inlineImages of @temperkit/images.`,
  );
}
