/** Each example as its README runs it, on a tiny model and for a step or two. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '@temperkit/core';
import { replies, serveChat } from '@temperkit/core/testing';
import { readMetrics } from '@temperkit/pipeline';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../apps/cli/src/testing/workspace.ts';
import { ROOT, run } from './release/workspace.ts';

const { path, json, remove } = await createWorkspace();
const config = JSON.parse(readFileSync(path('base/config.json'), 'utf8'));
writeFileSync(path('base/config.json'), JSON.stringify({ ...config, max_position_embeddings: 65_536 }));
afterAll(remove);

const SMALL =
  'model.base=./base rollouts.groups=1 rollouts.groupSize=2 rollouts.maxTokens=6 eval.tasks=2 eval.samples=1';

/** A copy under examples/, where every package resolves, so that the example's own folder is left as it is. */
function copyOf(name) {
  const copy = join(ROOT, 'examples/.cache', name);
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(copy, { recursive: true });
  cpSync(join(ROOT, 'examples', name), copy, {
    recursive: true,
    filter: (file) => !/\.test\.ts$|\/(agent|data)$/.test(file),
  });
  return copy;
}

async function stagesOf(recipe, out, settings, small = SMALL) {
  const flags = `${small} ${settings}`.trim().replaceAll(/(?<=^| )(?=\S)/g, '--set ');
  const { stages, maxLogprobGap } = await json(`run ${recipe} --out ${out} ${flags}`);
  expect(maxLogprobGap).toBe(0);
  return stages.map(({ id }) => id);
}

const EXAMPLES = {
  async codex(folder) {
    await run(['npm', 'install', '--prefix', 'agent', '--no-save', '@openai/codex@0.177.3'], folder);
    const settings = 'rl.steps=1 domains.bugs.generate.train=2 domains.bugs.harness.external.codex.share=1';
    expect(await stagesOf(`${folder}/recipe.yaml`, 'codex', settings)).toEqual(['rl-bugs']);
    const { attempts, harness } = JSON.parse(readFileSync(path('codex/trajectories/rl-bugs.jsonl'), 'utf8'));
    expect([harness, attempts.length]).toEqual([{ external: 'codex' }, 2]);
  },

  async 'custom-pipeline'(folder) {
    const [command, ...args] = [process.execPath, '--import', 'tsx', 'train.ts', path('custom')];
    const child = spawn(command, args, { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
    let killed = '';
    child.stdout.on('data', (text) => {
      killed += text;
      if (killed.includes('step 25:')) child.kill('SIGKILL');
    });
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL');
    const resumed = await run([command, ...args], folder);
    expect(resumed).toMatch(/^step (21|41):/);
    const logged = (await readMetrics(path('custom'))).filter(({ stage }) => stage === 'rl');
    expect(logged.map(({ step }) => step)).toEqual(Array.from({ length: 80 }, (_, i) => i + 1));
    expect(readFileSync(path('custom/report.html'), 'utf8')).toContain('"id":"rl"');
    expect(await json('export custom --out custom-export')).toMatchObject({ name: 'rl' });
    await json('chat --model custom 3+1');
    await json('report custom --out custom.html');

    const steps = [...(killed + resumed).matchAll(/([\d.]+) right, ([\d.]+) tokens/g)];
    const [first, last] = [steps.slice(0, 3), steps.slice(-5)].map((some) =>
      [1, 2].map((i) => mean(some.map((step) => Number(step[i])))),
    );
    expect(last[0]).toBeGreaterThan(first[0] + 0.2);
    expect(last[1]).toBeLessThan(first[1] - 2);
  },

  async judge(folder) {
    const verdict = JSON.stringify({
      criteria: [{ text: 'It is right.', weight: 1 }],
      scores: [{ criterion: 1, A: 1, B: 0 }],
    });
    const { baseURL, requests, close } = await serveChat([], replies(verdict));
    onTestFinished(close);
    const command = [
      process.execPath,
      join(ROOT, 'apps/cli/dist/main.js'),
      'judge',
      'rank',
      'candidates.jsonl',
      '--judge',
      'judge.ts',
    ];
    await run(command, folder, { JUDGE_URL: baseURL, JUDGE_MODEL: 'scripted' });
    expect(requests.length).toBeGreaterThan(0);
    expect(await stagesOf(`${folder}/recipe.yaml`, 'judge', `rl.steps=1 domains.explain.judge.url=${baseURL}`)).toEqual(
      ['rl-explain'],
    );
  },

  async 'rejection-sampling'(folder) {
    const settings = 'stages.0.options.steps=2 stages.0.options.minReward=0 rollouts.maxTokens=400';
    expect(await stagesOf(`${folder}/recipe.yaml`, 'rejection', settings)).toEqual(['rejection-sampling']);
    const lines = await readMetrics(path('rejection'));
    expect(lines.map(({ values }) => values.rows)).toEqual(lines.map(({ values }) => values.acceptedShare));
  },

  async 'own-environment'(folder) {
    const settings = 'rl.efforts.max.steps=1 rl.validationTasks=2';
    expect(await stagesOf(`${folder}/recipe.yaml`, 'own', settings)).toEqual(['rl-jugs-max']);
  },

  async 'support-agent'(folder) {
    const settings =
      'sft.maxSteps=1 sft.maxTokens=8192 rollouts.maxPromptTokens=8192 rl.efforts.max.steps=1 rl.validationTasks=2';
    expect(await stagesOf(`${folder}/recipe.yaml`, 'support', settings)).toEqual(['sft', 'rl-support-max']);
  },
};

test.each(Object.keys(EXAMPLES))('%s', (name) => EXAMPLES[name](copyOf(name)));

async function example(name, settings, ...flags) {
  const sets = `${SMALL} ${settings}`.split(' ').flatMap((setting) => ['--set', setting]);
  const command = [process.execPath, '--import', 'tsx', 'tools/example.ts', name, '--out', path(name), '--json'];
  await run([...command, ...sets, ...flags], ROOT, { INIT_CWD: path(), TEMPERKIT_DATA: '' });
  const { stages, maxLogprobGap, evals } = JSON.parse(readFileSync(path(name, 'summary.json'), 'utf8'));
  expect([maxLogprobGap, evals.at(-1).split]).toEqual([0, 'validation']);
  return stages.map(({ id }) => id);
}

test('vision', async () => {
  const base = `model.base=${join(ROOT, 'packages/engine/fixtures/idefics3')}`;
  const settings = `${base} sft.maxSteps=1 domains.squares.generate.validation=2`;
  expect(await example('vision', settings, '--pictures', '30')).toEqual(['sft']);
});

test('reasoning and calendar, and then the assistant that they teach', async () => {
  const efforts = ['max', 'high', 'low'];
  const steps = efforts.map((effort) => `rl.efforts.${effort}.steps=1`).join(' ');
  const distill = 'mopd.steps=1 mopd.groups=2 mopd.sft.steps=1 mopd.sft.trajectories=2';
  expect(await example('reasoning', `sft.maxSteps=1 ${steps} rl.validationTasks=2 ${distill}`)).toEqual([
    ...['sft', ...efforts.map((effort) => `rl-reasoning-${effort}`), 'mopd-sft', 'mopd'],
  ]);
  expect(
    await example('calendar', 'synthesize.tasks=4 sft.maxSteps=1 sft.maxTokens=8192 rl.steps=1 rl.validationTasks=2'),
  ).toEqual(['sft', 'rl-calendar']);
  const teachers = ['--teachers', 'calendar,reasoning/model'];
  const fit = 'model.merge.0.tasks=1 model.merge.1.tasks=1';
  expect(await example('assistant', `${distill} ${fit}`, ...teachers)).toEqual(['mopd-sft', 'mopd']);
  expect(JSON.parse(readFileSync(path('assistant/model/tokenizer_config.json'), 'utf8')).reasoning_efforts).toEqual(
    efforts,
  );

  const small = 'model.base=./reasoning draft.prompts=4 draft.maxTokens=12 draft.epochs=1';
  expect(await stagesOf(join(ROOT, 'examples/reasoning/draft.yaml'), 'draft', '', small)).toEqual(['draft']);
}, 300_000);

test('every example is run here, but for those that `test:onnx`, `test:docs` and the tests of `temperkit tasks` run', () => {
  const folders = readdirSync(join(ROOT, 'examples')).filter((name) => !/\.|node_modules/.test(name));
  expect(folders.filter((name) => !(name in EXAMPLES))).toEqual([
    'assistant',
    'browser',
    'calendar',
    'linked-questions',
    'reasoning',
    'triage',
    'vision',
  ]);
});
