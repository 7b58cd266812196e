/** Images ride beside text, as plain JSON. `@temperkit/images` makes them from files and bytes. */

export interface Image {
  /** The SHA-256 of its size and its pixels, in hex. Caches know an image by this alone. */
  hash: string;
  /** In pixels, once upright. */
  width: number;
  height: number;
  /** Its file, as a data URL or an absolute path. */
  source: string;
  /** In a message, how many characters of its `content` come before the image. Default 0. */
  offset?: number;
}

/** Says which tokens stand for an image. */
export interface Media {
  image: Image;
  /** Where the tokens of each tile begin. An image is one tile, or if it is split, those of its grid and then the whole. */
  starts: number[];
}

export const imagesOf = (message: { content: string; images?: readonly Image[] }): readonly Image[] =>
  message.images ?? [];

export const hasImages = (messages: readonly { content: string; images?: readonly Image[] }[]): boolean =>
  messages.some((message) => imagesOf(message).length > 0);

/** A message's text and images in reading order. No text is empty. */
export function partsOf({ content, images = [] }: { content: string; images?: readonly Image[] }): (string | Image)[] {
  let written = 0;
  const parts = images.flatMap((image) => {
    const start = written;
    written = Math.max(start, image.offset ?? 0);
    return [content.slice(start, written), image];
  });
  return [...parts, content.slice(written)].filter((part) => part !== '');
}

/** The reverse of `partsOf`. */
export function fromParts(parts: readonly (string | Image)[]): { content: string; images?: Image[] } {
  let content = '';
  const images: Image[] = [];
  for (const part of parts) {
    if (typeof part === 'string') content += part;
    else {
      const { offset: _, ...image } = part;
      images.push(content === '' ? image : { ...image, offset: content.length });
    }
  }
  return { content, ...(images.length > 0 && { images }) };
}

/** To spread into a request or a row: the table of the first `length` tokens, or nothing if they are all text. */
export function mediaOf({ media = [] }: { media?: readonly Media[] }, length = Infinity): { media?: Media[] } {
  const within = media.filter(({ starts }) => starts.every((start) => start < length));
  return within.length > 0 ? { media: within } : {};
}

/** The table once the tokens from `from` on have moved by `shift`. */
export const shiftMedia = (media: readonly Media[] = [], from: number, shift: number): Media[] =>
  media.map(({ image, starts }) => ({ image, starts: starts.map((start) => (start < from ? start : start + shift)) }));

/** To spread into what identifies some tokens: their images without where those are stored, or nothing. */
export const mediaKey = ({ media = [] }: { media?: readonly Media[] }): string[] =>
  media.map(({ image, starts }) => `${image.hash}@${starts}`);
