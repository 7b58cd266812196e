import { expect, it } from 'vitest';
import { createOverlapFilter } from './overlap.ts';
import { searchTask } from './question.ts';
import { localSearch } from './search/search.ts';
import { DOCUMENTS, FILMS } from './testing/fixtures.ts';

const { film, director, year } = FILMS[29];
const [first, second] = DOCUMENTS.slice(-2);
const brief = { kind: 'search', path: [], hops: 2, seed: 0, search: localSearch(DOCUMENTS) };
const steps = [
  { query: film, passage: first },
  { query: director, passage: second },
];
const sound = { question: `When did whoever directed the drama ${film} first sail?`, answer: year, steps };

it('hides the sources among other passages, and takes only the last as evidence', async () => {
  const task = await searchTask(sound, brief, 10);
  expect(task).toMatchObject({ chain: [film, director], sources: [director] });
  expect(new Set(task.documents.map(({ name }) => name)).size).toBe(12);
});

it.each([
  ['unsupported', { answer: '1850' }],
  ['unsupported', { answer: year.slice(1) }],
  ['malformed', { answer: '?' }],
  ['malformed', { steps: [steps[1]] }],
  ['malformed', { steps: [steps[1], steps[1]] }],
  ['leaked', { question: `Was it in ${year}?` }],
  ['leaked', { steps: [steps[0], { query: `sea ${year}`, passage: second }] }],
  ['shortcut', { answer: director, steps: [steps[0], { query: 'cook', passage: second }] }],
  ['shortcut', { question: `When did ${director} first sail?` }],
])('rejects as %s: %j', async (reason, change) => {
  expect(await searchTask({ ...sound, ...change }, brief, 10)).toMatchObject({ reason });
});

it('drops near-duplicates, and what an evaluation asks in the same or in other words', () => {
  const manifest = (prompt, answer = year) => ({ environment: 'search', id: 'kept', prompt, answer, chain: [film] });
  const task = (id, content, answer) => ({ id, messages: [{ role: 'user', content }], answer });
  const filter = createOverlapFilter([
    task('quoted', 'Which river runs past the old mill?', 'Ouse'),
    task('reworded', `${film}: its director's year at sea?`, '1777'),
  ]);
  filter.add(manifest(sound.question));
  expect(filter.check(manifest(`So: ${sound.question.toUpperCase()}`))?.reason).toBe('duplicate');
  expect(filter.check(manifest('Tell me, please, which river runs past the old mill today.'))?.detail).toMatch(
    'quoted',
  );
  expect(filter.check(manifest('Some other words.', '1777'))?.detail).toMatch('reworded');
  expect(filter.check(manifest('Some other words.', 'Ouse'))).toBeUndefined();
  expect(filter.check(manifest(`When did whoever wrote the music of ${film} first sail?`))).toBeUndefined();
});
