import { InputError, type Json, type Message, messageOf } from '@temperkit/core';
import { isObject, parseJson } from './exact-json.ts';
import { createImageLoader } from './image-loader.ts';
import { toMessages } from './messages.ts';
import { readText } from './read-text.ts';
import { readTools } from './tools.ts';
import type { ReadOptions } from './types.ts';

/** One conversation: a JSON list of messages, or a request with `messages` and `tools`. An image's path counts from the file. */
export async function readMessages(
  file: string,
  { encoding, signal }: Pick<ReadOptions, 'encoding' | 'signal'> = {},
): Promise<{ messages: Message[]; tools?: Json[] }> {
  const text = await readText(file, { encoding });
  try {
    const value = parseJson(text);
    const request = isObject(value) ? value : { messages: value };
    const messages = toMessages(request.messages ?? null, { isPadded: false, unused: new Set() });
    await createImageLoader(file, signal)(messages);
    const tools = readTools(request.tools ?? null, false);
    return { messages, ...(tools?.length && { tools }) };
  } catch (cause) {
    if (cause instanceof SyntaxError)
      throw new InputError(`${file} is not JSON (${cause.message}). Correct it.`, { cause });
    throw InputError.is(cause) ? new InputError(`${file}: ${messageOf(cause)}`, { cause }) : cause;
  }
}
