/** Runs that are broken on purpose, on the real engine. The terminal, the summary and the report must name each fault alike. */

import { readFile, writeFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { lastDigitProject } from './testing/last-digit.ts';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

/** It answers in prose, where JSON is asked for, about the prompts that `fails` picks. */
const judge = (fails) => `export default {
  async complete({ messages }) {
    const { content: asked } = messages[1];
    const answer = /^Rubric: /m.test(asked) ? { scores: [{ criterion: 1, A: 5, B: 5 }] } : { criteria: [{ text: 'Right.', weight: 1 }] };
    const content = ${fails}.test(asked) ? 'I cannot say.' : JSON.stringify(answer);
    return { message: { role: 'assistant', content }, finishReason: 'stop', usage: { inputTokens: 0, outputTokens: 0 } };
  },
};`;
const JUDGED = ['domains.digits.verifier=', 'rl.efforts=', 'rl.steps=4', 'rl.validationTasks=12', 'eval.split=none'];

let workspace: Workspace;
let project: Awaited<ReturnType<typeof lastDigitProject>>;
beforeAll(async () => {
  workspace = await createWorkspace();
  project = await lastDigitProject(workspace);
  const [train, tested] = await Promise.all(
    ['train', 'test'].map((split) => readFile(workspace.path(`digits-${split}.jsonl`), 'utf8')),
  );
  await writeFile(workspace.path('leaky.jsonl'), train + tested);
  await writeFile(workspace.path('constant.mjs'), 'export default () => 0.5;');
  await writeFile(workspace.path('flaky.mjs'), judge(String.raw`/\b\d\d[0-2]\b/`));
  await writeFile(workspace.path('down.mjs'), judge('/./'));
});
afterAll(() => workspace.remove());

const printed = (stderr) => stderr.split('\n').flatMap((line) => /^warning: (.*)/.exec(line)?.[1] ?? []);

async function reported(out) {
  const { warnings } = await workspace.json(`report ${out} --out ${out}.html`);
  return warnings;
}

test('a sound run learns, and gets no warning', async () => {
  const { stdout, stderr } = await project.runFrom(
    'sound',
    'mopd.steps=4',
    'mopd.sft.steps=30',
    'mopd.sft.learningRate=3e-3',
  );
  const { warnings, diagnoses, comparisons } = JSON.parse(stdout);
  expect([warnings, diagnoses, printed(stderr), await reported('sound')]).toEqual([[], [], [], []]);
  const gain = comparisons.find(
    ({ model, effort, decoding }) => model === 'student' && effort === 'low' && decoding === 'sampled',
  );
  expect(gain.ci95[0]).toBeGreaterThan(0);
});

const QUICK = ['eval.split=none'];
test.for([
  ['learning-rate-too-high', 'rl.learningRate', ['rl.learningRate=0.3', ...QUICK]],
  ['budget-too-tight', 'rl.efforts.low.multiplier', ['rl.efforts.low.multiplier=0.1', ...QUICK]],
  ['constant-reward', 'domains.digits', ['domains.digits.verifier=', 'domains.digits.reward=constant.mjs', ...QUICK]],
  ['replies-cut-off', 'rollouts.maxTokens', ['rollouts.maxTokens=8', 'rl.efforts=', ...QUICK]],
  ['test-tasks-in-training', 'domains.digits.train', ['domains.digits.train=leaky.jsonl', ...QUICK]],
  ['judge-failing', 'domains.digits.judge', ['domains.digits.judge.file=flaky.mjs', ...JUDGED]],
])('%s is named, and nothing else is', async ([name, setting, set]) => {
  const { code, stdout, stderr } = await project.runFrom(name, ...set);
  expect(code, stderr).toBe(0);
  const { warnings, diagnoses } = JSON.parse(stdout);
  expect(new Set(diagnoses.map((each) => `${each.name} ${each.setting}`))).toEqual(new Set([`${name} ${setting}`]));
  expect(diagnoses.filter(({ message }) => !message.includes(setting) || !warnings.includes(message))).toEqual([]);
  expect(printed(stderr)).toEqual(warnings);
  const inReport = (await reported(name)).map(({ message }) => message);
  expect(inReport.sort()).toEqual(warnings.map((message) => message.replace(`${workspace.path()}/`, '')).sort());
});

test('a rate that is too high for SFT is named', async () => {
  const { diagnoses } = await workspace.json(
    'run digits.json --out hot --set sft.learningRate=1 --set rl= --set eval.split=none',
  );
  expect(diagnoses).toMatchObject([{ name: 'learning-rate-too-high', stage: 'sft', setting: 'sft.learningRate' }]);
});

test('a judge that stops the run is named all the same', async () => {
  const { code, stderr } = await project.runFrom('down', 'domains.digits.judge.file=down.mjs', ...JUDGED);
  expect([code, printed(stderr)[0]]).toEqual([1, expect.stringMatching(/^Judge failing: /)]);
  const { status, warnings } = await workspace.json('report down --out down.html');
  expect([status, warnings[0].name]).toMatchObject([
    { state: 'failed', stage: 'rl-digits', error: expect.stringContaining('judge failed') },
    'judge-failing',
  ]);
});
