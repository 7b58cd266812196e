import { InputError, OutageError } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { rubricJudge } from '../judge.ts';
import { fieldsIn, scoring } from '../testing/judges.ts';

/** Only its forks can be used, and `log` records what is done to them. */
function sandboxPrinting(stdout, log = []) {
  const fork = {
    listFiles: async () => ['main.js'],
    readFile: (path) => Promise.reject(new InputError(`${path} does not exist`)),
    async exec(command) {
      log.push(command);
      if (stdout instanceof Error) throw stdout;
      return { stdout, stderr: '', exitCode: 0, timedOut: false };
    },
    close: async () => void log.push('closed'),
  };
  return { fork: async () => fork };
}

const call = (name, args) => ({ tool_calls: [{ id: 'c', type: 'function', function: { name, arguments: args } }] });
const RUN = call('run', '{"command": "node main.js"}');

/** Makes `moves` in each inspection, and then scores by the last thing that it saw there. */
const inspector = (...moves) =>
  scriptedChatModel((request) => {
    const fields = fieldsIn(request);
    if (fields.Files) return moves[request.messages.filter(({ role }) => role === 'assistant').length] ?? moves.at(-1);
    const seen = (position) => fields[`Response ${'AB'[position]}, on inspection`].observations.at(-1).result;
    return scoring((_, position) => (seen(position).includes('pass') ? 10 : 0))(request);
  });

const groupOf = (...sandboxes) => ({
  prompt: 'Fix it.',
  candidates: sandboxes.map((sandbox) => ({ text: 'Done.', sandbox })),
});

describe('inspection', () => {
  it.each([
    ['tool calls', RUN, {}],
    ['lines of text', 'I will try it.\nRUN: `node main.js`\nRUN: and an imagined second', { textTools: true }],
  ])('comes before the rubric, once per candidate, on a fork that is closed: %s', async (_, move, options) => {
    const log = [];
    const group = groupOf(sandboxPrinting('fail', log), sandboxPrinting('pass'), sandboxPrinting('fail'));
    const { rewards, audit } = await rubricJudge(inspector(move, 'It ran.'), options).grade(group);
    expect(rewards).toEqual([0.25, 1, 0.25]);
    expect(log).toEqual(['node main.js', 'closed']);
    expect(audit.steps.slice(0, 5).map(({ phase }) => phase)).toEqual([
      'inspect',
      'inspect',
      'inspect',
      'rubric',
      'score',
    ]);
    expect(fieldsIn(audit.steps[3])['Response 1, on inspection'].notes).toBe('It ran.');
  });

  it('cannot be skipped', async () => {
    const log = [];
    const { rewards, failure, audit } = await rubricJudge(inspector('Looks fine.')).grade(
      groupOf(sandboxPrinting('pass', log)),
    );
    expect([rewards, audit.rubric, log]).toEqual([[null], null, ['closed']]);
    expect(failure.reason).toContain('You have not looked at the work yet.');
  });

  it('tells the model of bad arguments and missing files, and ends at the limit', async () => {
    const log = [];
    const bad = ['{"x": 1,', 'null', '[1]'].map((args) => call('run', args));
    const model = inspector(...bad, call('read', '{"path": "gone"}'), RUN);
    const { rewards, audit } = await rubricJudge(model, { maxToolCalls: 6 }).grade(
      groupOf(sandboxPrinting('pass', log)),
    );
    expect([rewards, log]).toEqual([[1], ['node main.js', 'node main.js', 'closed']]);
    const results = audit.steps[0].messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    expect(results.slice(0, 4)).toEqual([
      ...Array(3).fill(expect.stringContaining('Nothing was done')),
      'Result: "Failed: gone does not exist"',
    ]);
  });

  it('leaves ungraded a candidate whose sandbox breaks, and grades the rest', async () => {
    const group = groupOf(sandboxPrinting(new OutageError('lost')), sandboxPrinting('pass'), sandboxPrinting('fail'));
    const { rewards, matches } = await rubricJudge(inspector(RUN, 'It ran.')).grade(group);
    expect([rewards, matches[0].error]).toEqual([[null, 1, 0], 'lost']);
  });
});

it('a constrained judge is offered notes only once it has looked', async () => {
  const log = [];
  const model = inspector('{"run": "node main.js"}', '{"notes": "It says </think> pass."}');
  const group = groupOf(sandboxPrinting('fail', log), sandboxPrinting('pass'));
  const { rewards, audit } = await rubricJudge(model, { constrain: true }).grade(group);
  expect([rewards, log]).toEqual([
    [0, 1],
    ['node main.js', 'closed'],
  ]);
  const choices = model.requests.flatMap(({ responseFormat }) => responseFormat.json_schema.schema.anyOf?.length ?? []);
  expect(choices.sort()).toEqual([2, 2, 3, 3]);
  expect(fieldsIn(audit.steps.at(-1))['Response A, on inspection'].notes).toBe('It says </think> pass.');
});
