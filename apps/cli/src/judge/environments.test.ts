import { scriptedChatModel } from '@temperkit/core/testing';
import { rate } from '@temperkit/environments';
import { groupGrader, rubricJudge } from '@temperkit/reward-judge';
import { expect, test, vi } from 'vitest';

const request = {
  task: { id: 't', messages: [{ role: 'user', content: 'Greet me.' }] },
  criterion: 'It is polite.',
  candidates: ['Go away.', 'Hello.'],
};
const graderOf = (script) => groupGrader(rubricJudge(scriptedChatModel(script), { style: 'plain' }));

test("groupGrader is an environment's judge, which is told why it failed", async () => {
  const judge = graderOf(({ messages: [, { content }] }) => {
    if (!content.includes('Requirement:')) return '1. It greets.';
    return content.includes('Hello') ? 'Yes' : 'No';
  });
  expect(await rate(request, { judge })).toEqual([0, 1]);

  const onJudgeError = vi.fn();
  expect(await rate(request, { judge: graderOf(() => new Error('no route')), onJudgeError })).toEqual([null, null]);
  expect(onJudgeError.mock.calls[0][0].message).toContain('no route');
});
