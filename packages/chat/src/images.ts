/**
 * Images in a prompt. An escaped message holds each as the markup of its tiles, between two marks. A template that
 * takes lists of parts is given the image as one, and the placeholder that it writes gives way to that markup.
 */
import { type Image, InputError, imagesOf, type Media, type Message, parseInput, partsOf, sum } from '@temperkit/core';
import { gridOf, type ImageProcessor, imageSchema } from '@temperkit/images';
import { IMAGE_MARK } from './markup.ts';
import { inCallOrder } from './tool-calls.ts';

export const PLACEHOLDER = '<image>';
const AROUND = '<fake_token_around_image>';
const WHOLE = '<global-img>';

export interface ImageSettings {
  processor: ImageProcessor;
  split: boolean;
}

const gridFor = (image: Image, { processor, split }: ImageSettings) =>
  split ? gridOf(image, processor) : { rows: 1, columns: 1 };

/** As Idefics3's processor writes it. */
function markupOf(image: Image, settings: ImageSettings): string {
  const { rows, columns } = gridFor(image, settings);
  const tile = (label: string): string => AROUND + label + PLACEHOLDER.repeat(settings.processor.tokensPerTile);
  const whole = tile(WHOLE) + AROUND;
  if (rows * columns === 1) return whole;
  const line = (row: number): string =>
    Array.from({ length: columns }, (_, column) => tile(`<row_${row + 1}_col_${column + 1}>`)).join('');
  return `${Array.from({ length: rows }, (_, row) => `${line(row)}\n`).join('')}\n${whole}`;
}

export function refuseImages(messages: readonly Message[], reader: string): void {
  const index = messages.findIndex((message) => imagesOf(message).length > 0);
  if (index < 0) return;
  throw new InputError(
    `messages[${index}] has an image, and ${reader} reads only text here. ` +
      'Use a model that reads images, such as HuggingFaceTB/SmolVLM-256M-Instruct.',
  );
}

/** The message's escaped text, with its images in it. */
export function escapeWithImages(
  message: Message,
  place: string,
  escapeText: (text: string) => string,
  settings: ImageSettings,
): string {
  const images = parseInput(imageSchema.array(), imagesOf(message), `${place}.images`);
  if (message.role === 'assistant') throw new InputError(`${place} has an image, which an assistant cannot write.`);
  return partsOf({ content: message.content, images })
    .map((part) => (typeof part === 'string' ? escapeText(part) : IMAGE_MARK + markupOf(part, settings) + IMAGE_MARK))
    .join('');
}

/** Escaped text as a list of parts. */
export function asParts(escaped: string): object[] {
  const parts = escaped.split(IMAGE_MARK).flatMap((text, index): object[] => {
    if (index % 2 === 1) return [{ type: 'image' }, { type: 'text', text: IMAGE_MARK + text + IMAGE_MARK }];
    return text === '' ? [] : [{ type: 'text', text }];
  });
  return parts.length > 0 ? parts : [{ type: 'text', text: '' }];
}

export const withoutMarks = (rendered: string): string =>
  rendered.replaceAll(PLACEHOLDER + IMAGE_MARK, '').replaceAll(IMAGE_MARK, '');

/** Pairs the images of `messages` with their places in `tokens`, which were written from them and hold nothing sampled. */
export function locateImages(
  tokens: readonly number[],
  messages: readonly Message[],
  placeholder: number | undefined,
  settings: ImageSettings,
): Media[] {
  const length = settings.processor.tokensPerTile;
  const images = inCallOrder(messages).flatMap(imagesOf);
  const counts = images.map((image) => {
    const { rows, columns } = gridFor(image, settings);
    return rows * columns === 1 ? 1 : rows * columns + 1;
  });
  const places = tokens.flatMap((token, position) => (token === placeholder ? position : []));
  if (places.length !== sum(counts) * length) {
    throw new InputError(
      `The chat template writes ${places.length} of the token ${PLACEHOLDER}, and the images need ${sum(counts) * length}. ` +
        "Use the model's own template and tokenizer.",
    );
  }
  const starts = places.filter((_, index) => index % length === 0);
  return images.map(({ offset: _, ...image }, index) => ({ image, starts: starts.splice(0, counts[index]) }));
}
