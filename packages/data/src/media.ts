/** Images, sound and video. Only text is trained, and a question without its picture teaches a model to make things up. */
import type { Json } from '@temperkit/core';
import { isList, isObject } from './exact-json.ts';
import { fold } from './names.ts';

const MEDIA_NAME = /^(?:decoded)?(?:image|img|video|audio)s?(?:url|path|file|bytes|base64|data)?s?\d*$|^pixelvalues$/;
/** These count only if they hold a media file's name. */
const LIKELY_NAME = /image|img|picture|photo|figure|diagram|chart|screenshot|video|audio|media|attachment|^filename$/;
const MEDIA_FILE =
  /\.(?:png|jpe?g|gif|webp|bmp|tiff?|avif|heic|mp4|mov|avi|webm|wav|mp3|flac|ogg)(?:\?\S*)?(?:["']\])?$/i;
/** A data URL, or the start of a PNG or a JPEG in base64. */
const EMBEDDED = /^(?:data:(?:image|audio|video)\/|iVBORw0KGgo|\/9j\/[4-9A-Za-z])/;
/** Coding tasks name a container's image, as in `node:20`. */
const CONTAINER = /^[\w./-]+[:@][\w.:-]+$/;
const PLACEHOLDER = /<\|?(?:image|img|video|audio)(?:[ _]?\d+)?\|?>/i;

function holds(value: Json, isMedia: (text: string) => boolean): boolean {
  if (typeof value === 'string') return isMedia(value.trim());
  return (isList(value) || isObject(value)) && Object.values(value).some((inner) => holds(inner, isMedia));
}

/** Whether a column or a message's key holds media, by its name and its value, or by a placeholder in the prompt. */
export function isMedia(name: string, value: Json, prompt: string): boolean {
  const folded = fold(name);
  if (MEDIA_NAME.test(folded)) {
    const isPixels = isList(value) && value.flat(4).some((each) => typeof each === 'number');
    return isPixels || holds(value, (text) => !/^(?:|\[\]|none|null|nan|false)$/i.test(text) && !CONTAINER.test(text));
  }
  if (holds(value, (text) => EMBEDDED.test(text))) return true;
  const isFileStruct = isObject(value) && 'bytes' in value && 'path' in value;
  return (
    holds(value, (text) => text.length < 2048 && MEDIA_FILE.test(text)) &&
    (isFileStruct || LIKELY_NAME.test(folded) || PLACEHOLDER.test(prompt))
  );
}
