import { appendFile, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { z } from 'zod';
import { PARTIAL_SUFFIX, readJson, writeAtomic, writeJson } from './files.ts';
import { openJournal } from './journal.ts';

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-files-'));
afterAll(() => rm(scratch, { recursive: true }));
const newFolder = () => mkdtemp(join(scratch, 'files-'));

it('replaces a file, and clears up what a killed writer left', async () => {
  const folder = await newFolder();
  const file = join(folder, 'a.json');
  expect(await readJson(file, z.int())).toBeUndefined();
  await writeFile(file + PARTIAL_SUFFIX, 'torn');
  await writeJson(file, 1);
  expect(await readdir(folder)).toEqual(['a.json']);
  expect(await readJson(file, z.int())).toBe(1);
  await expect(readJson(file, z.string())).rejects.toThrow('a.json is damaged');
});

it("leaves a shared file with one writer's text", async () => {
  const folder = await newFolder();
  const texts = ['a', 'b', 'c', 'd'].map((letter, i) => letter.repeat(10 ** (i + 2)));
  await Promise.all(texts.map((text) => writeAtomic(join(folder, 'a'), text, { shared: true })));
  expect(texts).toContain(await readFile(join(folder, 'a'), 'utf8'));
  expect(await readdir(folder)).toEqual(['a']);
});

it('keeps a journal across a torn line, whatever its records hold', async () => {
  const file = join(await newFolder(), 'new', 'journal.jsonl');
  const text = `\u2028${'é'.repeat(100_000)}`;
  await (await openJournal(file)).append({ text });
  await appendFile(file, '{"text":"cut sh');
  const journal = await openJournal(file, {});
  await journal.append({ text: 'next' });
  const records: unknown[] = [];
  for await (const record of journal.read()) records.push(record);
  expect(records).toEqual([{ formatVersion: 1, text }, { text: 'next' }]);
});
