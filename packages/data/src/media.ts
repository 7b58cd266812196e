/** Finds images, sound and video in a row. A question without its picture would teach a model to make things up. */
import { InputError, type Json } from '@temperkit/core';
import { isList, isObject } from './exact-json.ts';
import { fold } from './names.ts';

const MEDIA_NAME = /^(?:decoded)?(?:image|img|video|audio)s?(?:url|path|file|bytes|base64|data)?s?\d*$|^pixelvalues$/;
/** These count only if they hold a media file's name. */
const LIKELY_NAME = /image|img|picture|photo|figure|diagram|chart|screenshot|video|audio|media|attachment|^filename$/;
const MEDIA_FILE =
  /\.(?:png|jpe?g|gif|webp|bmp|tiff?|avif|heic|mp4|mov|avi|webm|wav|mp3|flac|ogg)(?:\?\S*)?(?:["']\])?$/i;
const DATA_URL = /^data:(?:image|audio|video)\//;
/** The start of a PNG, a JPEG, a GIF or a WebP. */
export const BASE64_IMAGE = /^(?:iVBORw0KGgo|\/9j\/[4-9A-Za-z]|R0lGOD[dl]h|UklGR.{6}XRUJQ)/;
const SOUND_OR_VIDEO = /^data:(?:audio|video)\/|\.(?:mp4|mov|avi|webm|wav|mp3|flac|ogg)(?:\?\S*)?(?:["']\])?$/i;
/** Coding tasks name a container's image, as in `node:20`. */
const CONTAINER = /^[\w./-]+[:@][\w.:-]+$/;
const PLACEHOLDER = /<\|?(?:image|img|video|audio)(?:[ _]?\d+)?\|?>/i;

export const isBlank = (text: string): boolean => /^(?:|\[\]|none|null|nan|false)$/i.test(text.trim());

export const isImageName = (name: string): boolean => MEDIA_NAME.test(fold(name)) && !/audio|video/.test(fold(name));

function holds(value: Json, isMedia: (text: string) => boolean): boolean {
  if (typeof value === 'string') return isMedia(value.trim());
  return (isList(value) || isObject(value)) && Object.values(value).some((inner) => holds(inner, isMedia));
}

/** Whether a column or a message's key holds media, by its name and its value, or by a placeholder in the prompt. */
export function isMedia(name: string, value: Json, prompt: string): boolean {
  const folded = fold(name);
  if (MEDIA_NAME.test(folded)) {
    const isPixels = isList(value) && value.flat(4).some((each) => typeof each === 'number');
    return isPixels || holds(value, (text) => !isBlank(text) && !CONTAINER.test(text));
  }
  if (holds(value, (text) => DATA_URL.test(text) || BASE64_IMAGE.test(text))) return true;
  const isFileStruct = isObject(value) && 'bytes' in value && 'path' in value;
  return (
    holds(value, (text) => text.length < 2048 && MEDIA_FILE.test(text)) &&
    (isFileStruct || LIKELY_NAME.test(folded) || PLACEHOLDER.test(prompt))
  );
}

/** For what `isMedia` has found. */
export function refuseSoundAndVideo(name: string, value: Json, advice: string): void {
  if (!/audio|video/.test(fold(name)) && !holds(value, (text) => SOUND_OR_VIDEO.test(text))) return;
  throw new InputError(`it has "${name}", and sound and video are not supported. ${advice}`);
}
