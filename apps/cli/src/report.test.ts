/** Every part of a report, on a run of every stage whose texts are markup. */

import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { jsonLines } from '@temperkit/core';
import type { Summary } from '@temperkit/pipeline';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { inBrowser, useBrowser } from './testing/browser.ts';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

const MARKUP = '</script><img src=x onerror=alert(1)>';
/** It prefers the reply that sorts later, under a rubric that is markup too. */
const JUDGE = `const quoted = (prompt, label) => prompt.split('\\n').find((line) => line.startsWith(label + ': '))?.slice(label.length + 2);
export default {
  async complete({ messages }) {
    const [rubric, a, b] = ['Rubric', 'Response A', 'Response B'].map((label) => quoted(messages[1].content, label));
    const scores = [{ criterion: 1, A: a > b ? 9 : 2, B: a > b ? 2 : 9 }];
    const content = JSON.stringify(rubric ? { scores } : { criteria: [{ text: ${JSON.stringify(MARKUP)}, weight: 1 }] });
    return { message: { role: 'assistant', content }, finishReason: 'stop', usage: { inputTokens: 0, outputTokens: 0 } };
  },
};`;
const RECIPE = `model: { base: ./base, qat: true }
domains:
  greetings: { train: tasks.jsonl, validation: validation.jsonl, test: test.jsonl, judge: { file: judge.mjs, sigma: null, calibration: pairs.jsonl } }
sft: { data: greetings.jsonl, epochs: 60, batchSize: 4, learningRate: 1e-2 }
rollouts: { groups: 2, groupSize: 4, maxTokens: 16 }
rl: { steps: 3, validateEvery: 2, efforts: { max: { multiplier: null }, low: { multiplier: 2 } } }
mopd: { steps: 2, sft: { steps: 2, batchSize: 4 } }
draft: { epochs: 2, vocabulary: 40 }
`;

let workspace: Workspace;
let summary: Summary;
beforeAll(async () => {
  workspace = await createWorkspace();
  const replies = ['<b>a', '<b>b', '<b>c', '<b>d'];
  const demonstrations = replies.map((reply) => ({ prompt: MARKUP, completion: `<think>hm</think>${reply}` }));
  await writeFile(workspace.path('greetings.jsonl'), jsonLines(demonstrations));
  await writeFile(workspace.path('tasks.jsonl'), jsonLines(['a', 'b', 'c'].map((id) => ({ id, prompt: MARKUP }))));
  for (const split of ['validation', 'test']) {
    const tasks = ['a', 'b', 'c'].map((id) => ({ id, prompt: MARKUP.replace('x', split.charAt(0)) }));
    await writeFile(workspace.path(`${split}.jsonl`), jsonLines(tasks));
  }
  const pairs = ['ba', 'cb', 'ca', 'da', 'db', 'dc', 'ea', 'eb', 'ec', 'ab'].map(([chosen, rejected]) => ({
    prompt: 'Hi',
    chosen,
    rejected,
  }));
  await writeFile(workspace.path('pairs.jsonl'), jsonLines(pairs));
  await writeFile(workspace.path('judge.mjs'), JUDGE);
  await writeFile(workspace.path('all.yaml'), RECIPE);
  summary = await workspace.json('run all.yaml --out run');
});
afterAll(() => workspace.remove());

const visit = useBrowser();
const saved = () => pathToFileURL(workspace.path('run/report.html')).href;

inBrowser('shows every part of a run offline, and its text as text', async () => {
  const page = await visit(saved(), { offline: true });
  expect(await page.locator('h2').allTextContents()).toEqual([
    'Score against tokens',
    'Replies',
    'Stages',
    'Attempts',
    'Quantisation error',
    'Draft acceptance',
  ]);
  const plotted = summary.evals.filter(({ model, decoding }) => model !== 'base' && decoding === 'sampled');
  await expect.poll(() => page.locator('#scores [aria-label=dot] path').count()).toBe(plotted.length);
  expect(await page.locator('#scores table').textContent()).toContain(plotted.at(-1).score.toFixed(3));
  expect(await page.locator('.agreement').textContent()).toMatch(/greetings agrees with 90% .* of 10 labelled pairs/);
  for (const title of ['Reward', 'Over budget', 'Reverse KL', 'On held-out tasks']) {
    expect(await page.locator(`svg[aria-label="${title}"]`).count(), title).toBeGreaterThan(0);
  }
  const { drafted, accepted } = summary.drafts;
  expect(await page.locator('#draft').textContent()).toContain(`${((100 * accepted[0]) / drafted[0]).toFixed(0)}%`);

  await page.getByLabel('Stage', { exact: true }).selectOption('rl-greetings-max');
  expect(await page.locator('.group [data-role=user] pre').textContent()).toBe(MARKUP);
  expect(await page.locator('.scorepad li').textContent()).toContain(MARKUP);
  expect(await page.locator('.scorepad tbody').textContent()).toContain('<b>');
  await page.getByLabel('Stage', { exact: true }).selectOption('mopd');
  const [logged] = (await readFile(workspace.path('run/trajectories/mopd.jsonl'), 'utf8')).split('\n');
  await page.getByRole('button', { name: '2', exact: true }).click();
  const [rewards] = JSON.parse(logged).attempts[1].tokenRewards;
  const first = await page.locator('.tokens span').first().getAttribute('title');
  expect(Number(first.replace('−', '-'))).toBeCloseTo(rewards[0], 1);
  expect(await page.locator('main img, main script').count()).toBe(0);
  expect(await readFile(workspace.path('run/report.html'), 'utf8')).not.toContain(workspace.path());
});

test('is written for a run that has lost its logs, and refuses what is no run or no page', async () => {
  await cp(workspace.path('run'), workspace.path('bare'), { recursive: true });
  for (const name of ['trajectories', 'judge', 'model']) await rm(workspace.path('bare', name), { recursive: true });
  expect(await workspace.json('report bare --out bare.html')).toMatchObject({ file: 'bare.html' });
  const refusals = await Promise.all(
    ['report base', 'report run --out run/state.json', 'report run --out none/a.html'].map((args) =>
      workspace.cli(args),
    ),
  );
  expect(refusals.map(({ code, stderr }) => [code, stderr])).toEqual([
    [2, expect.stringContaining('base is not a run folder')],
    [2, expect.stringContaining('ends in .html')],
    [2, expect.stringContaining('there is no folder none')],
  ]);
});
