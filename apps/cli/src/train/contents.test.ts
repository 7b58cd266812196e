import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jsonLines } from '@temperkit/core';
import { afterAll, expect, test } from 'vitest';
import { readContents } from './contents.ts';

const folder = mkdtempSync(join(tmpdir(), 'temperkit-contents-'));
afterAll(() => rmSync(folder, { recursive: true }));

const rows = (make) => Array.from({ length: 30 }, (_, i) => make(i));
const team = (i) => ['billing', 'question', 'tech support'][i % 3];
const text = (i) => `Where is my order ${i} now`;
const csv = (header, make, between = ',') => [header, ...rows(make).map((cells) => cells.join(between))].join('\r\n');
const chat = (...turns) => ({ messages: turns.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content })) });

function read(content, options = {}, kind = undefined) {
  const isTable = typeof content === 'string';
  const file = join(folder, isTable ? 'data.csv' : 'data.jsonl');
  writeFileSync(file, isTable ? content : jsonLines(content));
  return readContents(file, options, kind);
}

test.each([
  ['usual names', `\uFEFF${csv('Message,Label', (i) => [text(i), team(i)])}`, 'Message', 'Label'],
  ['plural names', csv('messages,labels', (i) => [text(i), team(i)]), 'messages', 'labels'],
  ['other names, label first', csv('Abteilung;Nachricht', (i) => [team(i), text(i)], ';'), 'Nachricht', 'Abteilung'],
  ['a title', `Tickets,\r\n\r\n${csv('Ticket,Team', (i) => [text(i), team(i)])}`, 'Ticket', 'Team'],
  ['ids and dates', csv('No,Date,Said,Team', (i) => [i, `2026-01-${i + 1}`, text(i), team(i)]), 'Said', 'Team'],
  ['a second class', csv('text,urgent,category', (i) => [text(i), i % 2, team(i)]), 'text', 'category'],
  ['0 and 1 beside a prompt', csv('prompt,label', (i) => [text(i), i % 2]), 'prompt', 'label'],
  ['ratings', csv('review,stars', (i) => [text(i), 1 + (i % 5)]), 'review', 'stars'],
  ['texts that recur', csv('id,message,label', (i) => [`T${i}`, text(i % 9), team(i)]), 'message', 'label'],
  ['the same, unnamed', csv('No,Said,Team', (i) => [i, text(i % 9), team(i)]), 'Said', 'Team'],
  ['a sender', csv('From,Message,Team', (i) => [`Sender number ${i}`, text(i), team(i)]), 'Message', 'Team'],
  ['single words', csv('Name,Kind', (i) => [`name${i}`, team(i)]), 'Name', 'Kind'],
  ['the usual roles', csv('input,output', (i) => [text(i), team(i)]), undefined, 'output'],
  ['JSON', rows((i) => ({ text: text(i), spam: i % 2 === 0 })), 'text', 'spam'],
])('labeled texts are found under %s', async (_, content, prompt, answer) => {
  expect(await read(content)).toMatchObject({
    kind: 'labels',
    rows: 30,
    map: { ...(prompt && { prompt }), class: answer },
  });
});

test.each([
  ['labels', 'exact', csv('input,output', (i) => [text(i), team(i)])],
  ['labels', 'exact', rows((i) => chat(text(i), team(i)))],
  ['labels', 'number', csv('question,answer', (i) => [text(i), i % 2])],
  ['conversations', 'exact', rows((i) => chat(text(i), `It is on shelf ${i}.`))],
  ['conversations', 'exact', rows((i) => chat(text(i), 'Which one?', 'The blue one', team(i)))],
  ['conversations', 'exact', csv('question,answer', (i) => [text(i), `It left on day ${i}`])],
  ['conversations', 'exact', csv('Message,Reply', (i) => [text(i), `It left on day ${i}`])],
  ['conversations', 'exact', csv('text,category,response', (i) => [text(i), team(i), `It left on day ${i}`])],
  ['conversations', 'exact', csv('question,response,answer', (i) => [text(i), `It left on day ${i}`, team(i)])],
  ['pairs', 'exact', csv('prompt,chosen,rejected', (i) => [text(i), 'Here it is', 'No idea'])],
  ['problems', 'number', csv('question,answer', (i) => [text(i), i % 10])],
  ['problems', 'number', rows((i) => ({ question: text(i), answer: `Add them.\n#### ${i}` }))],
  ['problems', 'number', csv('Sum,Result', (i) => [`What is ${i} plus one`, i + 1])],
  ['problems', 'choice', rows((i) => ({ question: text(i), choices: ['near', 'far', 'lost'], answer: 'ABC'[i % 3] }))],
])('file %# holds %s', async (kind, verifier, content) => {
  expect(await read(content)).toMatchObject({ kind, verifier, rows: 30 });
});

test('a map and a kind settle what the columns leave open', async () => {
  const content = csv('English,French', (i) => [text(i), `Où est ma commande ${i}`]);
  await expect(read(content)).rejects.toThrow(
    /several columns could be the prompt.*--map prompt=English,answer=French/,
  );
  expect(await read(content, { map: 'prompt=French' })).toMatchObject({ map: { answer: 'English' } });
  expect(await read(content, { map: 'prompt=English,answer=French' }, 'problems')).toMatchObject({
    kind: 'problems',
    verifier: 'exact',
  });
});

test.each([
  [csv('message', (i) => [text(i)]), /has one column, "message"/],
  [csv('prompt', (i) => [text(i)]), /has one column, "prompt"/],
  [csv(`${text(99)},billing`, (i) => [text(i), team(i)]), /has no header: its first row holds the label "billing"/],
  [csv('Text,Team,Urgent', (i) => [text(i), team(i), i % 2]), /several columns could be the label.*answer=Team/],
  [csv('id,label', (i) => [`T${i}`, team(i)]), /no column could be the prompt/],
  [csv('text,label', (i) => [text(i), 'billing']), /every row has the label "billing"/],
  [csv('text,label', (i) => [text(i), i < 6 ? team(i) : '']), /has 6 usable rows/],
  [csv('prompt,chosen,rejected', (i) => [text(i), 'Same', 'Same']), /the same/],
  [rows((i) => chat(text(i))), /has prompts alone/],
  ['', /has no rows/],
])('bad file %# is refused with its cause', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
