import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { partsOf } from '@temperkit/core';
import { imageBytes, imageFromPixels, MAX_IMAGE_BYTES } from '@temperkit/images';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readConversations, readMessages, readPreferences, readRows, readTasks, taskMatcher } from './index.ts';
import { assistant, user } from './testing/rows.ts';
import { save, saveLines } from './testing/scratch.ts';

const dot = (...color) => imageFromPixels({ width: 1, height: 1, data: Uint8Array.from(color) });
const [red, blue] = [await dot(255, 0, 0), await dot(0, 0, 255)];
const [redBytes, blueBytes] = [await imageBytes(red), await imageBytes(blue)];
const base64 = Buffer.from(red.source.split(',')[1]).toString();
const NAMES = { [red.hash]: '[red]', [blue.hash]: '[blue]' };
const spelled = (messages) =>
  messages
    .map((message) =>
      partsOf(message)
        .map((part) => NAMES[part.hash] ?? part)
        .join(''),
    )
    .join('|');

function beside(file) {
  mkdirSync(join(dirname(file), 'my pictures'));
  writeFileSync(join(dirname(file), 'red.png'), redBytes);
  writeFileSync(join(dirname(file), 'my pictures', 'blue.PNG'), blueBytes);
  writeFileSync(join(dirname(file), 'cut.png'), redBytes.subarray(0, -20));
  return file;
}

const BLUE = 'my pictures/blue.PNG';
const row = { question: 'q', answer: 'a' };
const text = (words) => ({ type: 'text', text: words });
const saying = (...parts) => ({ messages: [user(parts), assistant('a')] });

it.each([
  [{ ...row, image: 'red.png' }, '[red]q|a'],
  [{ ...row, image: ' my pictures\\blue.PNG ' }, '[blue]q|a'],
  [{ ...row, images: ['red.png', BLUE] }, '[red][blue]q|a'],
  [{ ...row, image_1: 'red.png', image_2: BLUE, image_3: null }, '[red][blue]q|a'],
  [
    { question: 'Is <image 2> like <image 1>?', answer: 'a', image_1: 'red.png', image_2: BLUE },
    'Is [blue] like [red]?|a',
  ],
  [{ ...row, scan: { bytes: base64, path: 'elsewhere.png' } }, '[red]q|a'],
  [{ ...row, scan: { bytes: null, path: 'red.png' } }, '[red]q|a'],
  [{ ...row, extra: [red.source] }, '[red]q|a'],
  [{ question: '<image>\nq', answer: 'a', file: 'red.png' }, '[red]q|a'],
  [
    {
      conversations: [
        { from: 'human', value: 'q\n<image>' },
        { from: 'gpt', value: 'a' },
      ],
      image: 'red.png',
    },
    'q\n[red]|a',
  ],
  [{ ...saying(text('q'), { type: 'image', text: null }), images: [BLUE] }, 'q[blue]|a'],
  [saying(text('q'), { type: 'image_url', image_url: { url: 'red.png' } }, text('r')), 'q[red]r|a'],
  [saying({ type: 'input_image', image_url: red.source }), '[red]|a'],
  [saying({ type: 'image', source: { type: 'base64', media_type: 'image/png', data: base64 } }, text('q')), '[red]q|a'],
  [saying({ image: 'red.png' }, { text: '<image>' }), '[red]<image>|a'],
  [{ messages: [user('q', { images: [base64] }), assistant('a')] }, '[red]q|a'],
  [{ messages: [user('qr', { images: [{ ...blue, offset: 1 }] }), assistant('a')] }, 'q[blue]r|a'],
  [
    {
      messages: [user('q'), assistant('b'), { role: 'tool', content: [{ type: 'image', path: BLUE }] }, assistant('a')],
    },
    'q|b|[blue]|a',
  ],
  [{ image: 'red.png', answer: 'a' }, '[red]|a'],
])('reads %j', async (record, expected) => {
  const { conversations, unused } = await readConversations(beside(saveLines(record)));
  expect([spelled(conversations[0].messages), conversations[0].metadata, unused]).toEqual([expected, undefined, []]);
});

it("reads a table's cells, a pair's prompt, one conversation, and the image columns that datasets writes", async () => {
  const table = beside(save('rows.csv', `Question;Image\r\nq;"[""red.png"", ""${BLUE}""]"\r\nr;\r\n`));
  expect((await readRows(table)).rows.map(({ messages }) => spelled(messages))).toEqual(['[red][blue]q', 'r']);
  const address = pathToFileURL(join(dirname(table), BLUE)).href;
  const { pairs } = await readPreferences(
    saveLines({ prompt: [user([{ type: 'image' }, text('q')])], chosen: 'a', rejected: 'b', images: [address] }),
  );
  expect(spelled(pairs[0].prompt)).toBe('[blue]q');
  const { messages } = await readMessages(
    beside(save('one.json', JSON.stringify(saying({ type: 'image_url', image_url: 'red.png' }).messages))),
  );
  expect(spelled(messages)).toBe('[red]|a');
  const { rows } = await readRows(fileURLToPath(new URL('../fixtures/pictures.parquet', import.meta.url)));
  expect(rows.map(({ messages, metadata }) => [spelled(messages), metadata])).toEqual([
    ['[red]Which?', { note: 'café' }],
    ['[blue][red]Which?', { note: '' }],
  ]);
});

it('names each bad image with its row, and keeps the others in order', async () => {
  const bad = [
    [{ ...row, image: 'gone.png' }, 'gone.png does not exist'],
    [{ ...row, image: 'cut.png' }, /cut\.png (is cut short|cannot be read)/],
    [{ ...row, image: { bytes: 'AAAA', path: null } }, 'cannot be read as an image'],
    [{ ...row, image: 'red.png', image_url: 'red.png' }, 'both "image" and "image_url"'],
    [{ question: '<image><image>', answer: 'a', image: 'red.png' }, 'a place for image 2'],
    [{ question: '<image>', answer: 'a', images: ['red.png', BLUE] }, 'places for 1'],
    [saying({ type: 'image' }), 'no column has any'],
    [{ messages: [user('q'), assistant([{ type: 'image', path: 'red.png' }])] }, 'an assistant cannot write an image'],
    [{ ...row, audio: { array: [0.1], path: 'a.wav' } }, '"audio", and sound and video are not supported'],
    [{ messages: [user('q', { video: 'a.mp4' })] }, '"video", and sound and video are not supported'],
    [{ image: 'red.png', ask: 'What is it?', answer: 'a' }, 'no "prompt"'],
  ];
  const { rows, skipped } = await readRows(
    beside(saveLines(...bad.flatMap(([record]) => [{ ...row, image: BLUE }, record]))),
  );
  expect(rows.map(({ line }) => line)).toEqual(bad.map((_, i) => 2 * i + 1));
  expect(skipped).toEqual(bad.map(([, reason], i) => ({ line: 2 * i + 2, reason: expect.stringMatching(reason) })));
});

it('fetches a URL once, again after an outage, and no more of it than an image may be', async () => {
  const asked = [];
  const server = createServer(({ url }, response) => {
    const isFirst = asked.push(url) === asked.indexOf(url) + 1;
    if (url === '/flaky.png' && isFirst) return response.writeHead(503).end();
    if (url.startsWith('/gone')) return response.writeHead(404).end();
    response.end(url === '/huge.png' ? Buffer.alloc(MAX_IMAGE_BYTES + 1) : redBytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const file = saveLines(
    ...['flaky.png', 'flaky.png', 'gone.png?key=secret', 'huge.png'].map((name) => ({
      ...row,
      image: `${origin}/${name}`,
    })),
  );
  vi.stubEnv('XDG_CACHE_HOME', dirname(file));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { rows, skipped } = await readRows(file).finally(() => server.close().closeAllConnections());
  expect([rows.map(({ messages }) => spelled(messages)), asked.length]).toEqual([['[red]q', '[red]q'], 4]);
  expect(skipped.map(({ reason }) => reason)).toEqual([
    `The image ${origin}/gone.png could not be fetched (HTTP 404). Correct its URL.`,
    expect.stringContaining('over 32 MB'),
  ]);
  expect((await readRows(file)).rows).toEqual(rows);
});

it('takes the same words about another image for another task, and about the same image for the same', async () => {
  const { tasks } = await readTasks(beside(saveLines({ ...row, image: 'red.png' }, { ...row, image: BLUE })));
  expect(tasks[1].id).not.toContain(tasks[0].id);
  const has = taskMatcher([{ tasks: tasks.slice(0, 1), worldColumns: [] }]);
  const later = (image) => [user('Hello', { images: [image] }), assistant('Hi'), user('Q')];
  const rows = [[user('q', { images: [red] })], later(red), tasks[1].messages, later(blue), [user('q')]];
  expect(rows.map((messages) => has({ messages }))).toEqual([true, true, false, false, false]);
});

it('sees no image in an empty column, a container or a file name, and can leave images out', async () => {
  const file = saveLines({ ...row, images: [] }, { ...row, image: 'node:20' }, { ...row, writes: 'out.png' });
  expect(await readTasks(file)).toEqual({ tasks: expect.any(Array), skipped: [], unused: expect.any(Array) });
  expect((await readTasks(save('a.csv', 'question,image\nq,a.png'), { map: 'images=' })).unused).toEqual(['image']);
});
