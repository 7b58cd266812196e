import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { InputError, OutageError } from '@temperkit/core';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from '../testing/fixtures.ts';
import { readCorpus } from './corpus.ts';
import { localSearch } from './search.ts';
import { searxngSearch } from './searxng.ts';

async function saved(name, text) {
  const file = scratch(name);
  await writeFile(file, text);
  return file;
}

it('reads passages from a table or JSONL, joining the rows of one title', async () => {
  const table = await saved('a.csv', 'Export of Monday\r\nTitle;Text\r\nTides;High.\r\nWaves;\r\nTides;Low.\r\n');
  expect(await readCorpus(table)).toEqual({
    documents: [{ name: 'Tides', text: 'High.\n\nLow.' }],
    skipped: [{ line: 4, reason: expect.stringContaining('"text" is missing or empty') }],
  });
  const lines = await saved('a.jsonl', '{"id":7,"contents":"Seven."}\n');
  expect((await readCorpus(lines)).documents).toEqual([{ name: '7', text: 'Seven.' }]);
  await expect(readCorpus(await saved('b.jsonl', '{"title":"A","words":"B"}'))).rejects.toThrow(/line 1.*title, words/);
  await expect(readCorpus(scratch('none.jsonl'))).rejects.toThrow(/does not exist/);
});

it("searches a folder, and tells a long document's passages apart", async () => {
  const folder = scratch();
  await mkdir(folder);
  await writeFile(`${folder}/sea.md`, `${'Salt water. '.repeat(100)}\n\nA walrus.`);
  const search = localSearch((await readCorpus(folder)).documents);
  expect(await search.search('walrus', { limit: 5 })).toMatchObject([{ name: 'sea.md #2' }]);
});

/** Returns each `[status, body, headers]` in turn, and after them no reply. */
async function searxng(...replies) {
  const urls = [];
  const server = createServer((request, response) => {
    const [status, body = '', headers] = replies[urls.push(new URL(request.url, 'http://127.0.0.1')) - 1] ?? [];
    if (status) response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/searx/`;
  const search = (query, options, signal) =>
    searxngSearch({ url, backoffMs: 0, ...options }).search(query, { limit: 2, signal });
  return { urls, search };
}

it('asks SearXNG in plain words, and outlasts its passing failures', async () => {
  const results = [
    { url: 'https://example.com/a', title: 'Tides', content: ' Twice a day. ', engine: 'one' },
    { url: 'https://example.com/picture', title: 'No text' },
    { url: 'https://example.com/b', title: null, content: 'Springs.' },
    { url: 'https://example.com/c', title: 'Third', content: 'Neaps.' },
  ];
  const blocked = { results: [], unresponsive_engines: [['one', 'timeout']] };
  const { urls, search } = await searxng([429], [502], [200, '{"results": ['], [200, blocked], [200, { results }]);
  expect(await search('!!g tides & C++ :fr', { retries: 4 })).toEqual([
    { name: 'Tides (https://example.com/a)', text: 'Twice a day.' },
    { name: 'https://example.com/b', text: 'Springs.' },
  ]);
  expect(urls[4].pathname).toBe('/searx/search');
  expect(Object.fromEntries(urls[4].searchParams)).toEqual({ q: 'g tides & C++ fr', format: 'json' });
});

it('takes an empty result as an outage only if no engine answered', async () => {
  const empty = (why) => ({ results: [], unresponsive_engines: [['one', why]] });
  const timing = (...engines) => ({
    'server-timing': ['total;dur=9.1', 'render;dur=0', ...engines.map((name) => `total_0_${name};dur=8.5`)].join(', '),
  });
  const { search } = await searxng(
    [200, empty('Suspended: CAPTCHA'), timing('two')],
    [200, empty('timeout'), timing('two')],
    [200, empty('Suspended: CAPTCHA')],
    [200, empty('Suspended: CAPTCHA'), timing()],
  );
  for (let reply = 0; reply < 3; reply++) expect(await search('xqzt', { retries: 0 })).toEqual([]);
  await expect(search('xqzt', { retries: 0 })).rejects.toSatisfy(OutageError.is);
});

it('says what is wrong with a SearXNG server', async () => {
  const { search } = await searxng([403], [302, '', { location: '/elsewhere' }], [500]);
  const failure = (...args) => search('tides', ...args).catch((error) => error);
  expect(await failure()).toSatisfy((error) => InputError.is(error) && /search.formats/.test(error.message));
  expect((await failure()).message).toMatch(/answered 302/);
  expect(await failure({ retries: 0 })).toSatisfy((error) => OutageError.is(error) && /500/.test(error.message));
  expect((await failure({ retries: 0, timeoutMs: 20 })).message).toMatch(/no reply in 20 ms/);
  expect(await failure({}, AbortSignal.abort('stopped'))).toBe('stopped');
  expect(() => searxngSearch({ url: 'searx' })).toThrow(/http:\/\//);
});
