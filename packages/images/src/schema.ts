import { type Image, isRecord, type Media } from '@temperkit/core';
import { z } from 'zod';

const count = z.int().nonnegative();

export const imageSchema: z.ZodType<Image> = z.object(
  {
    hash: z.string().regex(/^[\da-f]{64}$/),
    width: count.min(1),
    height: count.min(1),
    source: z.string().min(1),
    offset: count.optional(),
  },
  'expected an image, as imageFromFile and imageFromBytes of @temperkit/images return',
);

export const mediaSchema: z.ZodType<Media> = z.object({ image: imageSchema, starts: z.array(count).min(1) });

export const isImage = (value: unknown): value is Image =>
  isRecord(value) && 'hash' in value && imageSchema.safeParse(value).success;
