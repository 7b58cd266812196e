import { TextDecoder } from 'node:util';
import { InputError } from '@temperkit/core';
import { ENCODING_SAMPLE_BYTES } from '../limits.ts';
import { peek } from './peek.ts';

/**
 * What the detector chooses among, with `TextDecoder`'s label for each. Other single-byte encodings are left out,
 * because it takes a Windows-1252 table of sums for one of them.
 */
const LABELS: Readonly<Record<string, string>> = {
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16': 'utf-16',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  cp1252: 'windows-1252',
  cp932: 'shift_jis',
  gb18030: 'gb18030',
  big5hkscs: 'big5',
  cp949: 'euc-kr',
};

/** Any bytes are valid Windows-1252, so another alphabet decodes without an error, into words of accents alone. */
const GARBLED = /[À-ÿ]{6,20}/;
const ADVICE = 'Save the file as UTF-8, or give its encoding.';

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

async function detect(sample: Buffer): Promise<string | undefined> {
  // Loaded on first use: its models are large.
  const { chardet } = await import('jschardet');
  const options = { includeEncodings: Object.keys(LABELS), maxBytes: ENCODING_SAMPLE_BYTES, compatNames: false };
  const label = LABELS[chardet.detect(sample, options).encoding ?? ''];
  // To the detector `utf-16` is either byte order, as the mark says. To `TextDecoder` it is little-endian.
  return label === 'utf-16' && sample[0] === 0xfe ? 'utf-16be' : label;
}

/** Bytes to text, a piece for each chunk. Bytes that the encoding does not have are an error. */
export async function* decode(file: string, chunks: AsyncIterable<Buffer>, encoding?: string): AsyncGenerator<string> {
  const { head, all } = await peek(chunks, encoding ? 0 : ENCODING_SAMPLE_BYTES + 1, (chunk) => chunk.length);
  const label = encoding ?? (await detect(Buffer.concat(head))) ?? 'utf-8';
  let line = 1;
  const attempt = <T>(work: () => T, chunk?: Buffer): T => {
    try {
      return work();
    } catch (cause) {
      // The chunk may open with the rest of a character, which is no damage.
      const lossy = chunk ? new TextDecoder(label).decode(chunk) : '';
      const where = chunk ? ` line ${line + countLineBreaks(lossy.slice(0, lossy.indexOf('\ufffd', 3)))}:` : '';
      throw new InputError(`${file}${where} cannot be read as ${label}. ${ADVICE}`, { cause });
    }
  };
  const decoder = attempt(() => new TextDecoder(label, { fatal: true }));
  for await (const chunk of all) {
    const text = attempt(() => decoder.decode(chunk, { stream: true }), chunk);
    const garbled = !encoding && label === 'windows-1252' ? GARBLED.exec(text) : null;
    if (garbled) {
      const at = line + countLineBreaks(text.slice(0, garbled.index));
      throw new InputError(`${file} line ${at}: "${garbled[0]}" is not Western text. ${ADVICE}`);
    }
    line += countLineBreaks(text);
    yield text;
  }
  yield attempt(() => decoder.decode());
}

/** The same text, with every line ending as `\n` and no byte-order mark. */
export async function* withPlainLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  // A line's ending is held back until the next character shows what it was.
  let held = '';
  let isFirst = true;
  for await (const piece of pieces) {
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
