import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readCorpus } from '../search/corpus.ts';
import { localSearch } from '../search/search.ts';
import { DOCUMENTS, FILMS } from '../testing/fixtures.ts';
import { blanksIn } from './blanks.ts';
import { clozeWriter } from './cloze.ts';
import { around, sentencesOf } from './sentences.ts';

it.each([
  ['It was made by Ada G. Venn.', ['Ada G. Venn']],
  ['It was made by Oak Hall II, and by Lord Oak Hall.', []],
  ['It stands by Oak Hall.', ['Oak Hall']],
  ['They love Red Sky.', []],
  ['They love the film Red Sky.', ['Red Sky (film)']],
  ['It is near Twin Lake.', []],
  ['See the Release plan for more.', ['docs/plan.md']],
  ['It is on the Plan, as a plan should be.', []],
])('links %j to %j', async (text, finer) => {
  const names = ['Ada G. Venn', 'Oak Hall', 'Red Sky (film)', 'Twin Lake (north)', 'Twin Lake (south)', 'Plan'];
  const documents = [
    ...names.map((name) => ({ name, text: 'Words.' })),
    { name: 'docs/plan.md', text: '# Release plan\n\nWords.' },
    { name: 'Start', text },
  ];
  expect(await clozeWriter(documents).refine({ path: ['Start'] })).toEqual(finer);
});

it('takes the documents that a search finds as the parts of a topic', async () => {
  const finer = await clozeWriter(DOCUMENTS).refine({ path: [FILMS[3].town], search: localSearch(DOCUMENTS) });
  expect(finer).toEqual([FILMS[3].director]);
});

it('blanks only whole years, numbers and names', () => {
  const text =
    'On 12 May 1901 she paid 1,500 for 45 sheep in Orkney with Ida Moss.\nThen came an Old Norse poet, Jon van Dorn, in 1990-91.';
  const blanks = sentencesOf(text).flatMap(blanksIn);
  expect(blanks.map((blank) => around(blank)[1])).toEqual(['1901', '45', 'Orkney', 'Ida Moss']);
});

const WIKI = `${process.env.TEMPERKIT_DATA}/wiki-passages/passages.jsonl`;

it("links Wikipedia's passages, and every clue is a passage's own words", async ({ skip }) => {
  if (!existsSync(WIKI)) skip(`${WIKI} is absent`);
  const documents = (await readCorpus(WIKI)).documents.slice(0, 1500);
  const writer = clozeWriter(documents);
  const tidy = (text) => text.replace(/\s+/g, ' ').replace(/[“”]/g, '"');
  let written = 0;
  for (const from of writer.seeds(0).slice(0, 60)) {
    const [to] = await writer.refine({ path: [from] });
    const { question, answer, steps } = await writer.write({ path: [from, to], hops: 2, seed: 0 });
    if (!question) continue;
    const clue = /“(?:… )?([^“]*?)(?: …)?”\nWhich/.exec(question)[1];
    expect(tidy(steps[1].passage.text)).toContain(clue.replace('____', answer));
    written++;
  }
  expect(written).toBeGreaterThan(15);
});
