import { InputError, type Json } from '@temperkit/core';
import { isList, isObject } from './exact-json.ts';
import { type Call, readCalls } from './tools.ts';

/** A turn's content, sorted by kind. */
export interface Content {
  text: string;
  thinking: string;
  calls: Call[];
  results: { id: string; text: string }[];
}

const textIn = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

/** Text, or a list of parts as the APIs of OpenAI and Anthropic have them. */
export function readContent(value: Json, isPadded: boolean): Content {
  const content: Content = { text: '', thinking: '', calls: [], results: [] };
  if (typeof value === 'string' || typeof value === 'number') return { ...content, text: String(value) };
  for (const part of isList(value) ? value : value === null ? [] : [value]) {
    if (typeof part === 'string') {
      content.text += part;
      continue;
    }
    if (!isObject(part)) throw new InputError('its content is not text, nor a list of parts. Put its text there.');
    const type = textIn(part.type) || Object.keys(part).find((key) => key !== 'text' && part[key] !== null) || 'text';
    const text = part[type] ?? part.text ?? part.content;
    if (/^(?:input_|output_)?text$/.test(type) && typeof text === 'string') content.text += text;
    else if (/^(?:thinking|reasoning)$/.test(type) && typeof text === 'string') content.thinking += text;
    else if (type === 'tool_use') content.calls.push(...readCalls(part, isPadded));
    else if (type === 'tool_result') {
      content.results.push({ id: textIn(part.tool_use_id), text: readContent(part.content ?? '', isPadded).text });
    } else {
      const kinds = /image/.test(type) ? 'images are not supported' : 'only text is supported';
      throw new InputError(`it has a part of the type "${type}", and ${kinds}. Remove the part, or the row.`);
    }
  }
  return content;
}
