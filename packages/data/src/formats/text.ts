import { isAscii, isUtf8 } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { InputError } from '@temperkit/core';

const FIX = 'Save the file as UTF-8, or give its encoding';

/** Exports from databases leave the odd zero byte in text. Binary files are full of them. */
const MAX_STRAY_ZEROS = 8;

export function looksBinary(text: string): boolean {
  const zeros = text.split('\0').length - 1;
  return zeros > MAX_STRAY_ZEROS && zeros > text.length / 1000;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let i = text.indexOf('\n'); i >= 0; i = text.indexOf('\n', i + 1)) count++;
  return count;
}

/** UTF-16, by its byte-order mark or else by the zero byte that it puts beside each ASCII character. */
function wideEncoding(start: Buffer): string | undefined {
  if ((start[0] === 0xff && start[1] === 0xfe) || (start[0] && start[1] === 0 && start[3] === 0)) return 'utf-16le';
  if ((start[0] === 0xfe && start[1] === 0xff) || (start[1] && start[0] === 0 && start[2] === 0)) return 'utf-16be';
  return undefined;
}

async function* decodeAs(file: string, chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<string> {
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (cause) {
      throw new InputError(`${file} cannot be read as ${encoding}. ${FIX}.`, { cause });
    }
  };
  const decoder = attempt(() => new TextDecoder(encoding, { fatal: true }));
  for await (const chunk of chunks) yield attempt(() => decoder.decode(chunk, { stream: true }));
  yield attempt(() => decoder.decode());
}

/** The same bytes, cut only after an ASCII byte, so that no piece ends inside a character. */
async function* wholeCharacters(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.findLastIndex((byte) => byte < 0x80) + 1;
    if (end > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, end)]);
      held = [];
    }
    held.push(chunk.subarray(end));
  }
  yield Buffer.concat(held);
}

/** Western text has lone accented letters. Long runs are another alphabet; valid sequences are damaged UTF-8. */
function looksWestern(piece: Buffer): boolean {
  const asUtf8 = piece.toString('utf8');
  const invalid = asUtf8.match(/\ufffd/g)?.length ?? 0;
  const valid = asUtf8.match(/[^\p{ASCII}\ufffd]/gu)?.length ?? 0;
  return valid * 4 < invalid && !/[\x80-\xff]{6}|[\x81\x8d\x8f\x90\x9d]/.test(piece.toString('latin1'));
}

/** UTF-8 or Windows-1252. They agree on ASCII, so the choice waits for the first other byte, and then holds. */
async function* decodeNarrow(file: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const western = new TextDecoder('windows-1252');
  let isUtf8File: boolean | undefined;
  let line = 1;
  for await (const piece of wholeCharacters(chunks)) {
    if (!isAscii(piece)) {
      isUtf8File ??= isUtf8(piece);
      if (!(isUtf8File ? isUtf8(piece) : looksWestern(piece))) {
        const [before = ''] = piece.toString('utf8').split(isUtf8(piece) ? /\P{ASCII}/u : '\ufffd', 1);
        throw new InputError(
          `${file} line ${line + countLineBreaks(before)}: the text is neither all UTF-8 nor all Windows-1252. ${FIX}.`,
        );
      }
    }
    // Without `stream`, some releases of Node decode Windows-1252 as Latin-1, which loses € and curly quotes.
    const text = isUtf8File === false ? western.decode(piece, { stream: true }) : piece.toString('utf8');
    line += countLineBreaks(text);
    yield text;
  }
}

/** A file's text, with every line ending as `\n` and no byte-order mark. `start` is its first bytes. */
export async function* decodeText(
  file: string,
  chunks: AsyncIterable<Buffer>,
  start: Buffer,
  encoding = wideEncoding(start),
): AsyncGenerator<string> {
  // A line's ending is held back until the next character shows what it was.
  let held = '';
  let isFirst = true;
  for await (const piece of encoding ? decodeAs(file, chunks, encoding) : decodeNarrow(file, chunks)) {
    const text = held + (isFirst ? piece.replace(/^\ufeff+/, '') : piece);
    isFirst &&= piece === '';
    held = /\r{0,2}[\r\n]$/.exec(text.slice(-3))?.[0] ?? '';
    yield tidy(text.slice(0, text.length - held.length));
  }
  yield tidy(held);
}

/** Python's csv module writes `\r\r\n` on Windows, and joining files leaves a byte-order mark at the start of a line. */
function tidy(text: string): string {
  return text.replace(/\r\r?\n|\r/g, '\n').replaceAll('\n\ufeff', '\n');
}
