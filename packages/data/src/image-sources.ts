/** Where a row says that its images are. Until the loader has read one, it has nothing but a `source`. */
import { fromParts, type Image, InputError, imagesOf, type Json, type Message, partsOf } from '@temperkit/core';
import { decoded, isList, isObject } from './exact-json.ts';
import { BASE64_IMAGE, isBlank } from './media.ts';

/** With no source, it is a place for the next image of the row's own column. */
const unread = (source: string): Image => ({ hash: '', width: 0, height: 0, source });
const inBase64 = (data: string): Image => unread(`data:;base64,${data}`);

/** A path, a URL or base64; or a part in the shape of OpenAI, Anthropic or transformers; or a cell of Parquet's. */
export function imageIn(value: Json): Image {
  if (typeof value === 'string') return BASE64_IMAGE.test(value) ? inBase64(value) : unread(value.trim());
  if (!isObject(value)) throw new InputError('an image is neither a path, a URL nor the bytes of a file. Correct it.');
  const data = value.bytes ?? value.base64 ?? value.data;
  if (typeof data === 'string' && data !== '') return data.startsWith('data:') ? unread(data) : inBase64(data);
  if (value.file_id)
    throw new InputError('an image is a "file_id", which only its provider knows. Give its path or URL.');
  const inner = value.image_url ?? value.image ?? value.source ?? value.url ?? value.path ?? value.src ?? '';
  return { ...imageIn(inner), ...(typeof value.offset === 'number' && { offset: value.offset }) };
}

/** One image or a list of them, which a table's cell holds as JSON. */
export function imagesIn(cell: Json): Image[] {
  const value = typeof cell === 'string' && /^\s*[[{]/.test(cell) ? decoded(cell) : cell;
  if (value === undefined) throw new InputError('its images are not a JSON list. Write it with double quotes.');
  const isNone = (each: Json): boolean => each === null || (typeof each === 'string' && isBlank(each));
  return (isList(value) ? value : [value]).filter((each) => !isNone(each)).map(imageIn);
}

/** With the line break that LLaVA's data has after it. A number counts the row's images from 1. */
const PLACEHOLDER = /<\|?(?:image|img)(?:[ _]?(\d+))?\|?>\n?/i;

/** Puts a column's images where the messages have places for them, or else before the first question. */
export function withImages(messages: readonly Message[], images: readonly Image[], name: string): Message[] {
  const used = new Set<number>();
  let unnumbered = 0;
  const take = (number?: string): Image => {
    const index = number ? Number(number) - 1 : unnumbered++;
    const image = images[index];
    used.add(index);
    if (image) return image;
    const has = images.length > 0 ? `${name} has only ${images.length}` : 'no column has any';
    throw new InputError(`it has a place for image ${index + 1}, and ${has}. Add the image, or map images=COLUMN.`);
  };
  const hasEmptyPart = messages.some((message) => imagesOf(message).some(({ source }) => source === ''));
  if (images.length === 0 && !hasEmptyPart) return [...messages];
  const placed = messages.map((message) => {
    if (message.role === 'assistant') return message;
    const parts = partsOf(message).flatMap((part): (string | Image)[] => {
      if (typeof part !== 'string') return [part.source === '' ? take() : part];
      return hasEmptyPart
        ? [part]
        : part.split(PLACEHOLDER).map((text, index) => (index % 2 === 0 ? text : take(text)));
    });
    return { ...message, ...fromParts(parts) };
  });
  if (used.size === images.length) return placed;
  if (used.size > 0) {
    throw new InputError(
      `${name} has ${images.length} images, and the text has places for ${used.size}. Make them agree.`,
    );
  }
  const first = placed.findIndex(({ role }) => role === 'user');
  return placed.map((message, index) =>
    index === first ? { ...message, ...fromParts([...images, ...partsOf(message)]) } : message,
  );
}
