import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { scriptedSampler } from '@temperkit/core/testing';
import { numberEnvironment } from '@temperkit/environments';
import { afterAll, expect, it, vi } from 'vitest';
import { createDomain } from '../attempts/domain.ts';
import { sampleGroup } from '../groups/sample.ts';
import { startRounds } from './rounds.ts';

const folder = await mkdtemp(join(tmpdir(), 'temperkit-rollouts-'));
afterAll(() => rm(folder, { recursive: true }));
await writeTinyTokenizer(folder);
const format = await loadChatFormat(folder);
const taskOf = (id) => ({ id, messages: [{ role: 'user', content: id }], answer: '1' });
const digits = () =>
  scriptedSampler(({ seed }) => [...format.tokenizer.encode(String(seed % 3)), format.stopTokens[0]]);
const repliesOf = (trajectories) => trajectories.map(({ messages }) => messages.at(-1).content);

it('gives a round the very groups that sampleGroup gives alone', async () => {
  const domain = createDomain({ environment: numberEnvironment() });
  const assignments = ['a', 'b', 'c'].map((id) => ({ domain, task: taskOf(id) }));
  const rounds = startRounds({
    sampler: digits(),
    format,
    assignments,
    groups: 3,
    groupSize: 6,
    maxTokens: 4,
    seed: 5,
  });
  const { groups, metrics } = await rounds.next();
  for (const { task, index: key, attempts } of groups) {
    const { ended } = await sampleGroup({
      sampler: digits(),
      format,
      domain,
      task,
      key,
      size: 6,
      seed: 5,
      sampling: { maxTokens: 4 },
    });
    expect(repliesOf(attempts.map(({ trajectory }) => trajectory))).toEqual(repliesOf(ended));
    expect(attempts.map(({ reward }) => reward)).toEqual(repliesOf(ended).map((reply) => Number(reply === '1')));
  }
  expect([groups.length, metrics.reward > 0, metrics.reward < 1]).toEqual([3, true, true]);
  await rounds.close();
});

it('grades a group as soon as it is complete, and once', async () => {
  const [inner, graded] = [digits(), []];
  const grade = async ({ id }, attempts) => {
    graded.push(id);
    return attempts.map(() => 1);
  };
  const sampler = {
    async sample(request) {
      if (format.tokenizer.decode([...request.prompt]).includes('slow'))
        await vi.waitUntil(() => graded.includes('quick'), 20_000);
      return inner.sample(request);
    },
  };
  const domain = createDomain({ environment: { grade } });
  const assignments = ['slow', 'quick'].map((id) => ({ domain, task: taskOf(id) }));
  const rounds = startRounds({ sampler, format, assignments, groups: 2, groupSize: 2, maxTokens: 4 });
  expect((await rounds.next()).groups).toHaveLength(2);
  expect(graded).toEqual(['quick', 'slow']);
  await rounds.close();
});

it("declares an environment's tools without being told to", async () => {
  const spec = {
    type: 'function',
    function: { name: 'peek_inside', description: 'Peeks.', parameters: { type: 'object' } },
  };
  const domain = createDomain({
    environment: { ...numberEnvironment(), tools: () => [{ spec, run: async () => '' }] },
  });
  const { ended } = await sampleGroup({
    sampler: digits(),
    format,
    domain,
    task: taskOf('a'),
    size: 1,
    seed: 0,
    sampling: { maxTokens: 4 },
  });
  expect(format.tokenizer.decode(ended[0].spans[0].tokens)).toContain('peek_inside');
});

it.each([
  ['12', 0],
  ['<think>a</think>12', 16],
  ['<think>abc', 11],
])('reports the thinking in %j as %i tokens', async (text, thinkingTokens) => {
  const sampler = scriptedSampler(() => [...format.tokenizer.encode(text), format.stopTokens[0]]);
  const assignments = [{ domain: createDomain({ environment: numberEnvironment() }), task: taskOf('a') }];
  const rounds = startRounds({ sampler, format, assignments, groups: 1, groupSize: 1, maxTokens: 32 });
  expect((await rounds.next()).metrics).toMatchObject({ thinkingTokens });
  await rounds.close();
});
