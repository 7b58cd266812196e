import {
  type AssistantMessage,
  type Environment,
  InputError,
  OutageError,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import { describe, expect, it } from 'vitest';
import { exactMatchEnvironment, numberEnvironment, regexEnvironment, rewardEnvironment } from './index.ts';

const task = (answer?: string): Task => ({ id: 't1', messages: [{ role: 'user', content: 'Is it 5?' }], answer });

function attempt(reply: Partial<AssistantMessage>, stopReason: Trajectory['stopReason'] = 'stop'): Trajectory {
  const messages = [...task().messages, { role: 'assistant' as const, content: '', ...reply }];
  return { spans: [], messages, tokenCounts: { thinking: 0, response: 0, toolArguments: 0 }, stopReason, effort: null };
}

const grade = (environment: Environment, answer: string | undefined, ...replies: string[]) =>
  environment.grade(
    task(answer),
    replies.map((content) => attempt({ content })),
  );

describe.each([
  ['number', numberEnvironment()],
  ['exact match', exactMatchEnvironment()],
  ['regex', regexEnvironment({ pattern: '(\\d+)' })],
])('the %s verifier', (_, environment) => {
  it('grades the final reply and nothing else', async () => {
    const call = { id: 'c', type: 'function', function: { name: 'add', arguments: '{}' } } as const;
    const attempts = [
      attempt({ content: '5', reasoning_content: '6' }),
      attempt({ content: '6', reasoning_content: '5' }),
      attempt({ reasoning_content: '5' }, 'length'),
      attempt({ content: '<think>5' }, 'length'),
      attempt({ content: '5', tool_calls: [call] }, 'turns'),
      { ...attempt({}, 'context'), messages: task().messages },
      attempt({ content: '5' }, 'error'),
    ];
    expect(await environment.grade(task('5'), attempts)).toEqual([1, 0, 0, 0, 0, 0, null]);
  });

  it.each(['length', 'context'] as const)('scores 0 for a reply that was cut off by %s', async (reason) => {
    expect(await environment.grade(task('5'), [attempt({ content: '5' }, reason)])).toEqual([0]);
  });

  it('refuses a task with no answer, up front and when grading', async () => {
    expect(() => environment.check({ ...task(' '), metadata: { Result: 5 } })).toThrow(/"t1" has no answer.*Result/);
    await expect(grade(environment, undefined, '5')).rejects.toThrow(InputError);
  });
});

it.each(['Paris', '2,5', '4 or 5', 'Apollo 11', '1/0'])('the number verifier refuses the answer %j', (answer) => {
  expect(() => numberEnvironment().check(task(answer))).toThrow('not one number');
});

it('exact match overlooks spacing, case and a full stop, but not other words', async () => {
  const replies = [' são  paulo.\n', 'Sa\u0303o Paulo', 'São Paulo or Rio'];
  expect(await grade(exactMatchEnvironment(), 'São Paulo', ...replies)).toEqual([1, 1, 0]);
  expect(await grade(exactMatchEnvironment({ caseSensitive: true }), 'São Paulo', ...replies)).toEqual([0, 1, 0]);
});

describe('regexEnvironment', () => {
  it('rewards any match when nothing is captured, however often it is asked', async () => {
    const environment = regexEnvironment({ pattern: /^(?:yes|no)?$/gi });
    expect(await grade(environment, undefined, 'Yes', 'Yes', 'maybe', '')).toEqual([1, 1, 0, 0]);
  });

  it('compares only the last capture with the answer', async () => {
    const environment = regexEnvironment({ pattern: '(pick|take) (?<answer>[A-D])', flags: 'i' });
    expect(await grade(environment, 'B', 'Pick A. No, take b', 'pick B, pick C', 'B')).toEqual([1, 0, 0]);
  });

  it.each(['(', ''])('refuses the pattern %j', (pattern) => {
    expect(() => regexEnvironment({ pattern })).toThrow(InputError);
  });
});

describe('rewardEnvironment', () => {
  it('passes on numbers and null, in order', async () => {
    const environment = rewardEnvironment(async ({ task, reply }) =>
      reply ? Number(task.answer) - reply.length : null,
    );
    expect(await grade(environment, '2', 'abc', '', '<think>long</think>a')).toEqual([-1, null, 1]);
  });

  it.each([Number.NaN, Number.POSITIVE_INFINITY, undefined, '1', true])('fails on a reward of %o', async (value) => {
    const environment = rewardEnvironment(() => value as number);
    await expect(grade(environment, '5', 'hi')).rejects.toThrow(/returned .* for task "t1" and the reply 'hi'/);
  });

  it('lets an outage stay one, so that a run goes on', async () => {
    const outage = new OutageError('the database is down');
    const environment = rewardEnvironment(() => Promise.reject(outage));
    await expect(grade(environment, '5', 'hi')).rejects.toBe(outage);
  });

  it('fails with the cause when the reward throws, and with the reason when aborted', async () => {
    const cause = new Error('no such file');
    const environment = rewardEnvironment(() => Promise.reject(cause));
    await expect(grade(environment, '5', 'hi')).rejects.toMatchObject({ name: 'InputError', cause });
    await expect(environment.grade(task(), [attempt({})], { signal: AbortSignal.abort('stop') })).rejects.toBe('stop');
  });
});
