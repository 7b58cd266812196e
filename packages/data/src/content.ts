import { type Image, InputError, type Json } from '@temperkit/core';
import { isList, isObject } from './exact-json.ts';
import { imageIn } from './image-sources.ts';
import { type Call, readCalls } from './tools.ts';

export type Parts = (string | Image)[];

/** A turn's content, sorted by kind. */
export interface Content {
  parts: Parts;
  thinking: string;
  calls: Call[];
  results: { id: string; parts: Parts }[];
}

const textIn = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

/** Text, or a list of parts as the APIs of OpenAI and Anthropic have them. */
export function readContent(value: Json, isPadded: boolean): Content {
  const content: Content = { parts: [], thinking: '', calls: [], results: [] };
  if (typeof value === 'string' || typeof value === 'number') return { ...content, parts: [String(value)] };
  for (const part of isList(value) ? value : value === null ? [] : [value]) {
    if (typeof part === 'string') {
      content.parts.push(part);
      continue;
    }
    if (!isObject(part)) throw new InputError('its content is not text, nor a list of parts. Put its text there.');
    const type = textIn(part.type) || Object.keys(part).find((key) => key !== 'text' && part[key] !== null) || 'text';
    const text = part[type] ?? part.text ?? part.content;
    if (/^(?:input_|output_)?text$/.test(type)) {
      if (typeof text !== 'string')
        throw new InputError('a text part has no "text". Put its text there, or remove it.');
      content.parts.push(text);
    } else if (/^(?:input_)?image(?:_url)?$/.test(type)) content.parts.push(imageIn(part));
    else if (/^(?:thinking|reasoning)$/.test(type) && typeof text === 'string') content.thinking += text;
    else if (type === 'tool_use') content.calls.push(...readCalls(part, isPadded));
    else if (type === 'tool_result') {
      content.results.push({ id: textIn(part.tool_use_id), parts: readContent(part.content ?? '', isPadded).parts });
    } else {
      throw new InputError(
        `it has a part of the type "${type}", and only text and images are supported. Remove the part, or the row.`,
      );
    }
  }
  return content;
}
