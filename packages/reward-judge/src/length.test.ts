import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { checkGroup, groupGrader, onePromptJudge, rubricJudge } from './index.ts';
import { scoring } from './testing/judges.ts';

const prompt = 'Name a large number.';
const task = { id: 't', messages: [{ role: 'user', content: prompt }] };
const judgeOf = (options) => rubricJudge(scriptedChatModel(scoring(Number)), options);

describe('a group that is wholly over the length limit', () => {
  const group = { prompt, candidates: ['1.000', '9.00000', '5.0000'], baseLength: 2 };

  it.each([
    ['a tournament', judgeOf(), group],
    ['a sparse one', judgeOf({ bracket: 'sparse' }), group],
    ['scores', judgeOf({ reward: 'score' }), group],
    ['one prompt', onePromptJudge(scriptedChatModel([])), group],
    ['a group of one', judgeOf(), { ...group, candidates: ['1.000'] }],
  ])('is a failure, and has no winner: %s', async (_, judge, group) => {
    const { rewards, failure } = await judge.grade(group);
    expect(rewards).toEqual(group.candidates.map(() => null));
    expect(failure).toEqual({
      outage: false,
      reason: expect.stringMatching(/3 characters.*shortest has 5.*baseTokens/),
    });
  });

  it('is reported to the environment that asked', async () => {
    const grader = groupGrader(judgeOf(), { baseLength: 2 });
    await expect(grader({ task, criterion: 'Size', candidates: group.candidates })).rejects.toThrow('length limit');
  });

  it('is ranked by length only if that is asked for', async () => {
    const { rewards, failure, audit } = await judgeOf({ allTooLong: 'rank' }).grade(group);
    expect([rewards, failure, audit.tooLong]).toEqual([[1, 0, 0.5], undefined, [0, 1, 2]]);
  });

  it('is not an empty group', async () => {
    expect((await judgeOf().grade({ ...group, candidates: [] })).failure).toBeUndefined();
  });
});

describe('baseTokens', () => {
  const texts = ['1.000000', '5.000000', '9'];
  const countTokens = (text) => (text === '9' ? 4 : 3);
  const candidates = texts.map((text) => ({ text, tokens: countTokens(text) }));

  it("limits candidates' tokens, where baseLength limits their characters", async () => {
    expect((await judgeOf().grade({ prompt, candidates, baseTokens: 2 })).rewards).toEqual([0.5, 1, 0]);
    expect((await judgeOf().grade({ prompt, candidates, baseLength: 2 })).rewards).toEqual([0.25, 0.25, 1]);
    for (const baseTokens of [2, () => 2]) {
      const grader = groupGrader(judgeOf(), { baseTokens, countTokens });
      expect(await grader({ task, criterion: 'Size', candidates: texts })).toEqual([0.5, 1, 0]);
    }
  });

  it('is refused beside baseLength, and with nothing to count tokens', () => {
    expect(() => checkGroup({ prompt, candidates, baseTokens: 2, baseLength: 8 })).toThrow('not both');
    expect(() => checkGroup({ prompt, candidates: texts, baseTokens: 2 })).toThrow('candidates[0] has no "tokens"');
    expect(() => groupGrader(judgeOf(), { baseTokens: 2 })).toThrow('countTokens');
    expect(() => groupGrader(judgeOf(), { baseLength: 2, countTokens })).toThrow('countTokens');
    expect(() => groupGrader(judgeOf(), { baseTokens: 2, countTokens, baseLength: 8 })).toThrow('not both');
  });
});
