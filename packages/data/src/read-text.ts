import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { InputError, messageOf } from '@temperkit/core';
import { decodeText, looksBinary } from './formats/text.ts';
import type { ReadOptions } from './types.ts';

/** A whole text file, decoded as a table's text is: every line ends in `\n`, and there is no byte-order mark. */
export async function readText(file: string, { encoding }: Pick<ReadOptions, 'encoding'> = {}): Promise<string> {
  const bytes = await readFile(file).catch((cause: unknown) => {
    throw new InputError(`${file} cannot be read: ${messageOf(cause)}.`, { cause });
  });
  let text = '';
  for await (const piece of decodeText(file, Readable.from([bytes]), bytes, encoding)) text += piece;
  if (looksBinary(text)) throw new InputError(`${file} is not text. Save it as UTF-8, or remove it.`);
  return text.replaceAll('\0', '');
}
