import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { InputError, messageOf } from '@temperkit/core';
import { decode, looksBinary, withPlainLines } from './formats/text.ts';
import type { ReadOptions } from './types.ts';

export interface TextOptions extends Pick<ReadOptions, 'encoding'> {
  /** Leaves `\r\n` as it is, for text in which every character counts. */
  keepLineEndings?: boolean;
}

/** A whole text file, decoded as a table's text is: every line ends in `\n`, and there is no byte-order mark. */
export async function readText(file: string, { encoding, keepLineEndings }: TextOptions = {}): Promise<string> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new InputError(`${file} cannot be read: ${messageOf(cause)}.`, { cause });
  });
  let text = '';
  const pieces = decode(file, Readable.from([bytes]), encoding);
  for await (const piece of keepLineEndings ? pieces : withPlainLines(pieces)) text += piece;
  if (looksBinary(text)) throw new InputError(`${file} is not text. Save it as UTF-8, or remove it.`);
  return text.replaceAll('\0', '');
}
