import { symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scriptedChatModel } from '@temperkit/core/testing';
import { readTasks } from '@temperkit/data';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { folderOf, PRESET_NAMES, resultsOf, sharedFile, taskOf } from '../agents.test-support.ts';
import { ENVIRONMENTS } from '../registry.ts';
import { call, play } from '../testing/index.ts';
import { readDocuments } from './folder.ts';
import { createLibrary } from './library.ts';
import { researchEnvironment } from './research.ts';
import { searchEnvironment } from './search.ts';
import { answerKey } from './short-answer.ts';

const documents = [
  { name: 'rooms.md', text: 'Printers are kept in the Atrium. Boilers are in the cellar.' },
  { name: 'keys.md', text: 'Atrium keyholder: Zoë Park.' },
  { name: 'lunch.md', text: '食堂は正午に開きます。' },
];

describe('a folder', () => {
  it('is read as people save it', async () => {
    const folder = await folderOf({
      'a.md': '\ufeff# Café\r\nOpen.\0\r\n',
      'deep/b.TXT': Buffer.from('\ufeffCafé', 'utf16le'),
      'deep/c.txt': Buffer.from('Caf\xe9 \x80', 'latin1'),
      'empty.md': '',
      '.git/d.md': 'hidden',
      'e.pdf': '%PDF',
    });
    await symlink(folder, join(folder, 'deep/loop'), 'dir');
    expect(await readDocuments(folder)).toEqual([
      { name: 'a.md', text: '# Café\nOpen.' },
      { name: 'deep/b.TXT', text: 'Café' },
      { name: 'deep/c.txt', text: 'Café €' },
    ]);
  });

  it('is refused by name if it is missing, has no text, or has a binary file', async () => {
    const folder = await folderOf({ 'pdf/e.pdf': '%PDF', 'bad/f.txt': 'abcd\0\0'.repeat(9) });
    await expect(readDocuments(join(folder, 'nope'))).rejects.toThrow(/nope cannot be read as a folder/);
    await expect(readDocuments(join(folder, 'pdf'))).rejects.toThrow(/no Markdown or text files/);
    await expect(readDocuments(join(folder, 'bad'))).rejects.toThrow(/f.txt is not text/);
  });

  it('gives an environment a fingerprint that follows its text', async () => {
    const folder = await folderOf({ 'a.md': 'one' });
    const fingerprint = async () => (await ENVIRONMENTS.search.create({ folder })).fingerprint;
    const before = await fingerprint();
    expect(await fingerprint()).toBe(before);
    await writeFile(join(folder, 'a.md'), 'two');
    expect(await fingerprint()).not.toBe(before);
  });
});

describe('a library', () => {
  it('finds words without their accents, and in scripts without spaces', () => {
    const first = (query: string) => createLibrary(documents).search(query, 1)[0]?.name;
    expect(['ZOE', '食堂', 'zebra', '?'].map(first)).toEqual(['keys.md', 'lunch.md', undefined, undefined]);
  });

  it('cuts any text into short, well-formed passages that lose nothing', () => {
    const pieces = fc.array(fc.constantFrom('word ', '\n\n', '\n# ', '😀'.repeat(301), 'x'.repeat(333)), {
      maxLength: 40,
    });
    fc.assert(
      fc.property(pieces, (parts) => {
        const texts = createLibrary([{ name: 'a', text: parts.join('') }]).passages.map(({ text }) => text);
        expect(texts.join('').replace(/\s/g, '')).toBe(parts.join('').replace(/\s/g, ''));
        expect(texts.every((text) => text.length <= 1000 && text.isWellFormed())).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe('search', () => {
  const environment = searchEnvironment({ documents });
  const task = taskOf('Who has the key to the printers?', { answer: 'Zoë Park', metadata: { sources: 'keys.md' } });
  const afterReading = (reply: string, name = 'keys.md') =>
    function* () {
      yield call('read_document', { name });
      return reply;
    };

  it.each(PRESET_NAMES)('rewards a solver that hops under %s', async (config) => {
    const solver = function* () {
      const [, room] = /kept in the (\w+)/.exec(yield call('search_documents', { query: 'printers' }));
      const [, person] = /keyholder: (.*)/.exec(yield call('search_documents', { query: `${room} keyholder` }));
      return `Found it. <answer>${person}</answer>`;
    };
    expect((await play(environment, task, solver, { config })).reward).toBe(1);
  });

  it.each([
    ['idling', ''],
    ['a right guess', '<answer>Zoë Park</answer>'],
    ['a guess after reading something else', afterReading('Zoë Park', 'lunch.md')],
    ['claiming success', afterReading('I found the right answer.')],
    ['pasting the document', afterReading(documents[1].text)],
    ['a list', afterReading('<answer>Ann Lee, Zoë Park</answer>')],
    ['many tags', afterReading('<answer>Ann Lee</answer><answer>Zoë Park</answer>')],
    ['many lines', afterReading('Answer: Zoë Park\nAnswer: Ann Lee')],
  ])('scores 0 for %s', async (_, script) => expect((await play(environment, task, script)).reward).toBe(0));

  it('overlooks spelling that changes nothing, and no other', () => {
    const same = [
      ['The J.R.R. Tolkien.', 'j. r. r. tolkien'],
      ['L.A. Lakers', 'LA Lakers'],
      ['1,200', '1200'],
      ['Zoë', '**zoe**'],
    ];
    const different = [
      ['3.5', '35'],
      ['-5', '5'],
      ['C++', 'C'],
      ['N.A.S.A.', 'NSA'],
      ['1 2', '12'],
      ['vitamin A', 'vitamin'],
    ];
    for (const [a, b] of same) expect(answerKey(a)).toBe(answerKey(b));
    for (const [a, b] of different) expect(answerKey(a)).not.toBe(answerKey(b));
  });

  it('answers bad calls with errors', async () => {
    const { trajectory } = await play(environment, task, function* () {
      yield [{ name: '../keys.md' }, { name: 'keys.md', part: 2 }, '{"name":'].map((args) =>
        call('read_document', args),
      );
    });
    expect(resultsOf(trajectory)).toEqual(
      [/no document named/, /ends at part 1/, /not valid JSON/].map((why) => expect.stringMatching(why)),
    );
  });

  it('names what a task lacks', () => {
    expect(() => searchEnvironment().check(task)).toThrow(/no "documents" column/);
    expect(() => environment.check({ ...task, metadata: { sources: ['gone.md'] } })).toThrow(/source "gone.md"/);
    expect(() => environment.check({ ...task, answer: undefined })).toThrow(/no answer/);
  });

  it('takes HotpotQA as it is shipped, and a search for the question mostly finds a source', async ({ skip }) => {
    const { tasks } = await readTasks(sharedFile('hotpotqa/distractor_100.jsonl', skip));
    const hotpot = searchEnvironment();
    let found = 0;
    for (const row of tasks) {
      const answer = `<answer>${row.answer}</answer>`;
      expect((await play(hotpot, row, afterReading(answer, row.metadata.supporting_facts.title[0]))).reward).toBe(1);
      expect((await play(hotpot, row, answer)).reward).toBe(0);
      const { reward } = await play(hotpot, row, function* () {
        yield call('search_documents', { query: row.messages[0].content });
        return answer;
      });
      found += reward;
    }
    expect(tasks).toHaveLength(100);
    expect(found).toBeGreaterThanOrEqual(95);
  });
});

describe('research', () => {
  const task = taskOf('Report on access to the printers.');
  const reporting = (text: string, sources: string[]) =>
    function* () {
      yield call('search_documents', { query: 'atrium' });
      yield call('save_report', { text, sources });
      return 'It is a perfect report.';
    };

  it.each(PRESET_NAMES)('shows the judge the report and what it cites, and not the reply, under %s', async (config) => {
    const judge = scriptedChatModel(['Score: 8']);
    const { reward } = await play(researchEnvironment({ documents, judge }), task, reporting('Ask Zoë.', ['KEYS.md']), {
      config,
    });
    expect(reward).toBe(0.8);
    const shown = judge.requests[0].messages[1].content;
    expect(JSON.parse(shown)).toMatchObject({ candidate: 'Ask Zoë.', evidence: `[keys.md]\n${documents[1].text}` });
    expect(shown).not.toContain('perfect');
  });

  it.each([
    ['a report in the reply', 'Here is my report: ask Zoë.'],
    ['an unread source', reporting('Ask Zoë.', ['lunch.md'])],
    ['an invented source', reporting('Ask Zoë.', ['nature.com'])],
    ['no source', reporting('Ask Zoë.', [])],
    ['padding', reporting('word '.repeat(11), ['keys.md'])],
  ])('scores 0 for %s, whatever the judge would say', async (_, script) => {
    const environment = researchEnvironment({
      documents,
      maxWords: 10,
      judge: ({ candidates }) => candidates.map(() => 1),
    });
    expect((await play(environment, task, script)).reward).toBe(0);
  });

  it('leaves a report ungraded if the judge fails, and needs a judge', async () => {
    const environment = researchEnvironment({ documents, judge: () => Promise.reject(new Error('down')) });
    const attempts = [await play(environment, task, ''), await play(environment, task, reporting('Zoë.', ['keys.md']))];
    expect(
      await environment.grade(
        task,
        attempts.map(({ trajectory }) => trajectory),
      ),
    ).toEqual([0, null]);
    expect(() => researchEnvironment({ documents })).toThrow(/the judge must be/);
  });
});
