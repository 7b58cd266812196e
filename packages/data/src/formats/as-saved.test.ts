import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readRows } from '../index.ts';
import { save } from '../testing/scratch.ts';

const records = [
  { question: 'Zoë pays 5 €, then half. What’s left?', answer: '2.5' },
  { question: 'Say "add".\n1000 + 250?', answer: '1250' },
];
const csv = 'question,answer\n"Zoë pays 5 €, then half. What’s left?",2.5\n"Say ""add"".\n1000 + 250?",1250\n';
const jsonl = `${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
const json = JSON.stringify(records, null, 2);

async function read(name: string, content: string | Uint8Array) {
  const { rows, skipped } = await readRows(save(name, content));
  expect(skipped).toEqual([]);
  return rows.map(({ messages, answer }) => ({ question: messages[0]?.content, answer }));
}

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const windows1252 = (text: string) => Buffer.from(text.replaceAll('€', '\x80').replaceAll('’', '\x92'), 'latin1');

describe.each([
  ['a.csv', csv],
  ['a.jsonl', jsonl],
  ['a.json', json],
])('%s', (name, text) => {
  it.each<[string, string | Uint8Array]>([
    ['as it is', text],
    ['with a byte-order mark', `\ufeff${text}`],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with CR', text.replaceAll('\n', '\r')],
    ['with CR CR LF', text.replaceAll('\n', '\r\r\n')],
    ['in UTF-16', utf16(`\ufeff${text}`)],
    ['in big-endian UTF-16 with no mark', utf16(text).swap16()],
    ['in Windows-1252', windows1252(text)],
    ['under gzip', gzipSync(text)],
    ['between empty lines', `\n \n${text}\n\n`],
    ['in a Markdown fence', `\`\`\`\n${text}\n\`\`\`\n`],
    [
      'with other spellings of the names',
      text.replaceAll('question', ' Question').replaceAll('answer', 'FINAL ANSWER '),
    ],
  ])('%s', async (_, content) => expect(await read(name, content)).toEqual(records));

  it('joined to a copy of itself', async () => {
    expect(await read(name, `\ufeff${text}\n\ufeff${text}`)).toEqual([...records, ...records]);
  });
});

const semicolons = csv.replace('n,a', 'n;a').replace('",2.5', '";2,5').replace('",1250', '";1.250');

it.each([
  ['tabs', 'a.tsv', csv.replace('n,a', 'n\ta').replace(/",(?=\d)/g, '"\t')],
  ['semicolons and decimal commas', 'a.csv', semicolons],
  ["Excel's separator line", 'a.csv', `sep=;\n${semicolons}`],
  ['a title above the header', 'a.csv', `Question,\n"Sums, 5" wide\n,\n${csv}`],
  ['empty rows and columns', 'a.csv', csv.replace('answer\n', 'answer,,\n,,,\n').replace('2.5', '2.5,,')],
  ['spaces after commas', 'a.csv', csv.replace('n,a', 'n, a').replace(/",(?=\d)/g, '", ')],
  ['JSONL named .json', 'a.json', jsonl],
  ['an array named .jsonl', 'a.jsonl', json],
  ['JSONL with no extension', 'a', jsonl],
  ['indented objects in a row', 'a.jsonl', records.map((record) => JSON.stringify(record, null, 1)).join('\n')],
  ['rows under a key', 'a.json', JSON.stringify({ about: { data: [{}] }, data: records, version: 1 })],
  ['comments and trailing commas', 'a.json', `// sums\n${json.replace('"1250"', '"1250",').replace('}\n]', '},\n]')}`],
])('reads %s', async (_, name, content) => expect(await read(name, content)).toEqual(records));

it('leaves commas and quotes alone in a file of one column', async () => {
  const rows = await read('a.csv', 'prompt\nWell, is it 5" long?\n');
  expect(rows).toEqual([{ question: 'Well, is it 5" long?' }]);
});

it('keeps every digit of a long number', async () => {
  const rows = await read(
    'a.jsonl',
    '{"question": "NaN, 12345678901234567890,}", "answer": 12345678901234567891, "x": NaN}',
  );
  expect(rows).toEqual([{ question: 'NaN, 12345678901234567890,}', answer: '12345678901234567891' }]);
});

it('reads an encoding that it is told', async () => {
  const file = save('a.csv', Buffer.from('prompt\n\xcf\xf0\xe8\xe2\xe5\xf2\n', 'latin1'));
  await expect(readRows(file, { encoding: 'klingon' })).rejects.toThrow('cannot be read as klingon');
  expect((await readRows(file, { encoding: 'windows-1251' })).rows[0]?.messages[0]?.content).toBe('Привет');
});

it('returns any text and its line, wherever the chunks of the file end', async () => {
  const unit = fc.constantFrom('a', 'é', '😀', '"', '\\', ',', ';', '\n', ' ', '{', '}', '[', ']', '#', '//');
  const texts = fc.array(
    fc.string({ unit }).map((text) => `<${text}>`),
    { minLength: 1 },
  );
  const property = fc.asyncProperty(texts, fc.nat(60), async (prompts, shortBy) => {
    const all = ['x'.repeat(2 ** 16 - shortBy), ...prompts];
    const layouts = [
      ['a.csv', 'prompt,n', (prompt: string) => `"${prompt.replaceAll('"', '""')}",1`, ''],
      ['a.jsonl', '', (prompt: string) => JSON.stringify({ prompt }), ''],
      ['a.json', '[', (prompt: string) => `${JSON.stringify({ prompt }, null, 1)},`, ']'],
    ] as const;
    for (const [name, first, write, last] of layouts) {
      const parts = [first, ...all.map(write), last];
      const { rows } = await readRows(save(name, parts.join('\n').replaceAll('\n', '\r\n')));
      const lineOf = (i: number) =>
        parts
          .slice(0, i + 1)
          .join('\n')
          .split('\n').length + 1;
      expect(rows).toMatchObject(all.map((content, i) => ({ messages: [{ content }], line: lineOf(i) })));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
