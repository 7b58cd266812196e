import { readFile } from 'node:fs/promises';
import { startMockHub } from '@temperkit/hub/testing';
import { afterAll, expect, it } from 'vitest';
import { createWorkspace } from './testing/workspace.ts';

const [hub, workspace] = await Promise.all([startMockHub(), createWorkspace()]);
afterAll(() => Promise.all([hub.close(), workspace.remove()]));
const cli = (args) => workspace.cli(args, { env: hub.env });
async function json(args) {
  const { code, stdout, stderr } = await cli(`${args} --json`);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const SET = 'hf://datasets/acme/sums';
const read = (name) => readFile(workspace.path(name));
hub.publish('datasets/acme/sums', {
  'train.jsonl': await read('demonstrations.jsonl'),
  'test.jsonl': await read('test.jsonl'),
});

it('trains from a data set on the hub, pushes the run, and scores the model from there as the run did', async () => {
  const run = `run recipe.json --out run --set rl= --set mopd= --set sft.data=${SET} --set domains.sums.test=${SET}`;
  const { evals } = await json(`${run} --set runtime.threads=1`);
  const { files } = await json('push run acme/tuned --dry-run');
  expect(hub.repositories.has('acme/tuned')).toBe(false);
  expect(await json('push run acme/tuned --license mit')).toMatchObject({
    private: true,
    files: [...files, 'README.md'],
  });
  const card = String(hub.filesOf('acme/tuned').get('README.md'));
  const trained = evals.find(({ model, decoding }) => model === 'cold-start' && decoding === 'greedy');
  expect(card).toContain(`| cold-start | sums | - | greedy | 4 | ${trained.score.toFixed(3)} |`);
  expect(card).toContain('datasets:\n  - acme/sums\nlicense: mit');
  for (const bytes of hub.filesOf('acme/tuned').values()) expect(bytes.includes(workspace.path())).toBe(false);

  const scored = await json(
    `eval --model acme/tuned --data ${SET} --reward reward.ts --max-tokens 6 --greedy-only --threads 1`,
  );
  expect(scored.evals).toMatchObject([{ n: 4, score: trained.score }]);

  await json('export run --out bf16 --dtype bf16 --threads 1');
  for (const source of ['run/model', 'bf16 --run run']) {
    expect((await cli(`push ${source} acme/other`)).stdout).toContain('/acme/other, which is private.');
    expect(String(hub.filesOf('acme/other').get('README.md'))).toContain('| cold-start | sums |');
  }
});

it('inspects a data set, and exits with 2 for one that is absent or lacks the split', async () => {
  expect((await json(`data inspect ${SET}?split=test`)).rows).toHaveLength(4);
  hub.publish('datasets/acme/pairs', { 'train.csv': 'prompt,chosen,rejected\nHi,Hello,Go\n' });
  expect((await json('judge rows hf://datasets/acme/pairs --out rows.jsonl')).rows).toBe(2);
  for (const [args, message] of [
    [`data inspect ${SET}2 --json`, 'no such data set is visible'],
    ['judge calibrate hf://datasets/acme/pairs --model base', 'has no split "test". Its splits: train.'],
    ['push missing acme/none', 'missing is not a folder'],
  ]) {
    expect(await cli(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  }
});
