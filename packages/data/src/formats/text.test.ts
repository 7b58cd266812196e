import { expect, it } from 'vitest';
import { readText } from '../index.ts';
import { save } from '../testing/scratch.ts';

const ENCODERS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'Windows-1252': (text) => Buffer.from(text.replace('€', '\x80').replace('’', '\x92'), 'latin1'),
};

it.each(Object.entries(ENCODERS))('reads short files in %s', async (_, encode) => {
  for (const text of ['é', '5 €', 'it’s', '8 ÷ 2,4\n9 × 3,27\n', 'Größe, süß', '¿Años?', '½', '']) {
    expect(await readText(save('a.txt', encode(`q\n${text}\n`)))).toBe(`q\n${text}\n`);
  }
});

it.each(['UTF-8', 'Windows-1252'])('reads %s whose only accent comes late', async (name) => {
  const text = `${'plain text\n'.repeat(30_000)}café\n`;
  expect((await readText(save('a.txt', ENCODERS[name]?.(text) ?? ''))).slice(-5)).toBe('café\n');
});

it.each(['BMW für alle', '\x1b[31mred\x1b[0m', '<meta charset="windows-1252">é', 'lost: \ufffd'])(
  'reads %j as the UTF-8 that it is',
  async (text) => expect(await readText(save('a.txt', text))).toBe(text),
);

it('refuses another alphabet in a single-byte encoding, unless that is named', async () => {
  const file = save('a.txt', Buffer.from('710ad1eaeeebfceaee3f', 'hex'));
  await expect(readText(file)).rejects.toThrow(/line 2.*give its encoding/);
  expect(await readText(file, { encoding: 'windows-1251' })).toBe('q\nСколько?');
});

it('recognises Shift JIS', async () => {
  expect(await readText(save('a.txt', Buffer.from('93fa967b8cea82cc95b68e9a82c582b7', 'hex')))).toBe(
    '日本語の文字です',
  );
});
