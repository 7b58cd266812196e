import { scriptedChatModel } from '@temperkit/core/testing';
import { expect, it } from 'vitest';
import { admit } from './admission.ts';
import { makeTasks } from './factory.ts';
import { manifestSchema } from './manifest.ts';
import { isRefining, scratch } from './testing/fixtures.ts';
import { modelWriter } from './writers/model.ts';
import { EXAMPLES } from './writers/prompts.ts';

const manifest = (columns) => manifestSchema.parse({ formatVersion: 1, id: 'task', prompt: 'Do it.', ...columns });
const double = (body, test) => ({
  environment: 'function',
  stub: 'function double(n) {',
  test,
  reference: { files: { 'solution.js': `function double(n) { ${body} }` } },
});
const question = (query) => ({
  environment: 'search',
  answer: 'red',
  documents: [{ name: 'Door', text: 'It is red.' }],
  chain: ['Door'],
  sources: ['Door'],
  reference: { moves: [{ name: 'search_documents', arguments: { query } }, 'red'] },
});
const office = (criterion, to) => ({
  environment: 'office',
  scenario: {
    dates: ['2030-01-07'],
    events: [{ day: 1, mail: { from: 'bo@example.com', subject: 'Ping', body: 'Reply.' }, criterion }],
  },
  reference: { moves: [{ name: 'send_mail', arguments: { to, subject: '', body: 'Pong' } }] },
});
const working = {
  environment: 'repository',
  files: { 'one.js': 'module.exports = 1;' },
  hidden_tests: [{ code: "require('./one.js')", expected: 1 }],
  reference: { files: { 'one.js': 'module.exports = 2 - 1;' } },
};

// One after another, and all in this file, the tests that run code share one of the sandbox's threads.
it.each([
  ['reference-fails', /1 of 1 tests failed/, double('return n;', 'assert.equal(double(2), 4);')],
  ['idle-paid', /scored 1/, double('return 2 * n;', 'assert.ok(double(2) !== 5);')],
  ['idle-paid', /scored 1/, working],
  ['invalid', /"test" column/, double('return 2 * n;', 'assert.equal(')],
  ['reference-fails', /must show the source/, question('window')],
  [
    'reference-fails',
    /wrote to al@/,
    office({ kind: 'mail', to: 'bo@example.com' }, ['bo@example.com', 'al@example.com']),
  ],
  ['invalid', /doing nothing/, office({ kind: 'cancelled', title: 'Lunch' }, ['bo@example.com'])],
])('refuses as %s: %s', async (reason, detail, columns) => {
  expect(await admit(manifest(columns))).toEqual({ reason, detail: expect.stringMatching(detail) });
});

it('admits a question whose search finds its source', async () => {
  expect(await admit(manifest(question('door')))).toBeUndefined();
});

it('does not blame a task for a mistake in the options', async () => {
  await expect(admit(manifest(working), { sandbox: { kind: 'none' } })).rejects.toThrow(/sandbox/);
});

it('gives generated office weeks and bugs a reference that is admitted', async () => {
  expect(await makeTasks({ out: scratch(), kind: 'office', count: 5 })).toMatchObject({ attempts: 5, kept: 5 });
  const code = await makeTasks({ out: scratch(), kind: 'code', count: 1 });
  expect(code).toMatchObject({ attempts: 1, files: [{ environment: 'repository', tasks: 1 }] });
});

it.each(['code', 'office'])('admits the %s task that a model is shown as an example', async (kind) => {
  const model = scriptedChatModel((request) => JSON.stringify(isRefining(request) ? { finer: [] } : EXAMPLES[kind]));
  const report = await makeTasks({ out: scratch(), kind, count: 1, seeds: ['Work'], writer: modelWriter(model) });
  expect(report).toMatchObject({ attempts: 1, kept: 1 });
});
