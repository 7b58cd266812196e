import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { replies, serveChat } from '@temperkit/core/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { evaluate } from '../run/evaluate.ts';
import { planRun } from '../run/plan.ts';
import { agentRecipe, calling, createAgentWorld, groupsOf, scriptedRuntime } from '../testing/agents.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { linesOf, type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createAgentWorld(scratch);
  for (const name of ['train', 'validation', 'test']) {
    await writeLines(
      world.path(`${name}.jsonl`),
      [1, 2, 3].map((n) => ({ prompt: `${name} ${n}`, answer: '7' })),
    );
  }
  await writeFile(world.path('model.js'), 'export default { complete: (request) => globalThis.judge(request) };');
});
afterEach(() => void vi.unstubAllGlobals().unstubAllEnvs());

function quoted({ messages }, label) {
  const line = messages[1].content.split('\n').find((each) => each.startsWith(`${label}: `));
  return line && JSON.parse(line.slice(label.length + 2));
}

/** Follows the rubric protocol, and by default prefers the longer reply. */
function verdict(request, score = (label) => Math.min(10, (quoted(request, label) ?? '').length / 10)) {
  if (!quoted(request, 'Rubric')) return '{"criteria": [{"text": "Good."}]}';
  return JSON.stringify({ scores: [{ criterion: 1, A: score('Response A'), B: score('Response B') }] });
}

/** The keys of a judge that answers in this process, and the requests that it gets. */
function judgeIn(answer = verdict) {
  const requests = [];
  vi.stubGlobal('judge', async (request) => {
    requests.push(request);
    const given = answer(request);
    const message = typeof given === 'string' ? { role: 'assistant', content: given } : given;
    return { message, finishReason: 'stop', usage: { inputTokens: 1000, outputTokens: 10 } };
  });
  return { requests, judge: { file: world.path('model.js'), maxCriteria: 1, maxTokens: 50 } };
}

async function served(act) {
  const server = await serveChat([], act);
  onTestFinished(server.close);
  return server;
}

const recipe = (domain, ...set) => [...agentRecipe({ train: world.path('train.jsonl'), ...domain }), ...set];
const rambling = ({ luck }) => 'x'.repeat(1 + Math.floor(40 * luck ** 2));
const run = (set, policy = rambling, options = {}) =>
  trial(world, set, { runtime: scriptedRuntime(policy), ...options });
const auditOf = (out) => linesOf(join(out, 'judge', 'zoo', 'audit.jsonl'));
const replyOf = ({ trajectory }) => trajectory.messages.at(-1).content;

async function baselinesOf(out) {
  const folder = join(out, 'judge', 'zoo');
  return linesOf(
    join(
      folder,
      (await readdir(folder)).find((name) => name.startsWith('cold-start.')),
    ),
  );
}

describe('a judge in a recipe', () => {
  it('pays win rates, and holds each task to the ℓ₀ that it measured once', async () => {
    const { judge } = judgeIn();
    const { out, steps } = await run(recipe({ judge }, 'rollouts.groupSize=4'));
    const baselines = await baselinesOf(out);
    expect(baselines).toHaveLength(3);
    for (const { task, attempts } of await groupsOf(out)) {
      const limit = 1.5 * baselines.find((line) => line.task === task).questions[0].baseLength;
      const merits = attempts.map(replyOf).map(({ length }) => (length > limit ? -length : length));
      const points = (own) => merits.reduce((sum, other) => sum + (1 + Math.sign(own - other)) / 2, -0.5);
      expect(attempts.map(({ reward }) => reward)).toEqual(merits.map((own) => points(own) / 3));
    }
    expect(Math.max(...steps.map(({ metrics }) => metrics.overLengthShare))).toBeGreaterThan(0);
    expect((await auditOf(out)).map(({ label }) => label)).toEqual(Array(6).fill('rl-zoo'));
  });

  it('is measured against labelled pairs, and refuses a file with a row that is no pair', async () => {
    const [long, short, calibration] = ['x'.repeat(50), 'x', world.path('pairs.jsonl')];
    const pairs = [...Array(9).fill(long), short].map((chosen) => ({
      prompt: 'Hi',
      chosen,
      rejected: chosen === long ? short : long,
    }));
    const set = recipe({ judge: { ...judgeIn().judge, calibration } });
    await writeLines(calibration, pairs);
    const { summary } = await run(set);
    expect(summary.judges[0].calibration.agreement).toMatchObject({ rate: 0.9, n: 10 });
    await writeLines(calibration, [...pairs, { prompt: 'Hi', chosen: long }]);
    await expect(run(set)).rejects.toThrow(/pairs\.jsonl line 11: .*rejected/);
  });

  it('stops the run before anything trains, if its pairs cannot tell it from chance', async () => {
    const calibration = world.path('coin.jsonl');
    const pairs = ['xxx', 'x', 'xxx', 'x', 'xxx'].map((chosen, i) => ({ prompt: `Hi ${i}`, chosen, rejected: 'yy' }));
    await writeLines(calibration, pairs);
    const events = [];
    const set = recipe({ judge: { ...judgeIn().judge, calibration } }, `sft={data: ${world.path('sft.jsonl')}}`);
    await expect(run(set, rambling, { onEvent: ({ type }) => events.push(type) })).rejects.toThrow(
      /cannot be told from chance: of 5 labelled pairs it picks the winner in 3 and the loser in 2/,
    );
    expect(events).not.toContain('step');
  });

  it("scores by the recipe's rubric", async () => {
    const { judge, requests } = judgeIn();
    await run(recipe({ judge: { ...judge, rubric: ['It rambles.'] } }));
    expect(
      new Set(requests.map((request) => JSON.stringify(quoted(request, 'Rubric')).includes('It rambles.'))),
    ).toEqual(new Set([true]));
    expect(() => world.recipe(...recipe({ judge: { ...judge, rubric: ['x'], protocol: 'choice' } }))).toThrow(
      /reads no rubric/,
    );
  });

  it('ranks only what passes the checks, and above all that fails them', async () => {
    const { judge, requests } = judgeIn();
    const policy = (turn) => `${rambling({ luck: (turn.luck * 100) % 1 })} ${turn.luck < 0.6 ? 7 : 8}`;
    const { out } = await run(
      recipe({ verifier: 'number', judge: { ...judge, share: 0.4 } }, 'rollouts.groupSize=4'),
      policy,
    );
    const attempts = (await groupsOf(out)).flatMap((group) => group.attempts);
    const rewardsOf = (digit) =>
      attempts.filter((attempt) => replyOf(attempt).endsWith(digit)).map(({ reward }) => reward);
    expect(new Set(rewardsOf('8'))).toEqual(new Set([0]));
    expect(Math.min(...rewardsOf('7'))).toBeGreaterThanOrEqual(0.6);
    expect(new Set(rewardsOf('7')).size).toBeGreaterThan(2);
    expect(JSON.stringify(requests)).not.toContain('x 8');
  });

  it('chooses checkpoints and scores models against the cold start', async () => {
    const { judge } = judgeIn();
    const [brief, wordy] = ['Yes.', 'Yes, indeed.'].map((text) =>
      scriptedRuntime(({ luck }) => text + Math.floor(10 * luck)),
    );
    const runtime = {
      ...brief,
      open: (options) => (options.train || options.checkpoint ? wordy : brief).open(options),
    };
    const files = { validation: world.path('validation.jsonl'), test: world.path('test.jsonl') };
    const domain = { ...files, judge: { ...judge, sigma: null } };
    const { summary } = await trial(world, recipe(domain, 'eval.split=test'), { runtime });
    expect(summary.experts[0].validation).toMatchObject({ step: 2, score: 1 });
    const sampled = summary.evals.filter(({ decoding }) => decoding === 'sampled');
    expect(sampled).toMatchObject([
      { model: 'base', score: 0.5, judged: true },
      { model: 'expert', score: 1 },
    ]);

    const settings = { runtime, base: world.path('model'), domains: { zoo: domain } };
    await expect(evaluate(settings)).rejects.toThrow('against its cold start');
    expect((await evaluate({ ...settings, coldStart: {} }))[0].score).toBe(0.5);
  });

  it('stops at its cap with a checkpoint, remembers what it spent, and resumes to the same rewards', async () => {
    const { judge, requests } = judgeIn();
    const capped = (maxCost) =>
      recipe({ judge: { ...judge, sigma: null, prices: { input: 1000, output: 0 }, maxCost } });
    const whole = await run(capped(100));
    const calls = requests.splice(0).length;
    const out = world.path('capped');
    await expect(run(capped(calls - 3), rambling, { out })).rejects.toThrow(
      /domains\.zoo\.judge\.maxCost: .*Raise the cap/,
    );
    expect(JSON.parse(await readFile(join(out, 'state.json'), 'utf8')).stages['rl-zoo'].step).toBe(1);
    const spent = requests.length;
    expect(spent).toBeLessThanOrEqual(calls - 3);
    await expect(run(capped(calls - 3), rambling, { out })).rejects.toThrow('spending cap');
    expect(requests).toHaveLength(spent);

    const { summary } = await run(capped(100), rambling, { out });
    expect(summary.judges).toMatchObject([{ domain: 'zoo', calls, cost: calls }]);
    expect(await groupsOf(out)).toEqual(await groupsOf(whole.out));
    await expect(run([...capped(100), 'domains.zoo.judge.sigma=2'], rambling, { out })).rejects.toThrow(
      'judge.sigma was null',
    );
  });

  it('is lent to an environment that chooses what is judged, and its cap still stops the run', async () => {
    const { judge, requests } = judgeIn();
    const messages = [
      { role: 'user', content: 'Hello.' },
      { role: 'assistant', content: 'Good day.' },
    ];
    await writeLines(world.path('talk.jsonl'), [{ messages }]);
    const talk = (keys) =>
      recipe({ environment: 'replay', train: world.path('talk.jsonl'), judge: { ...judge, ...keys } });
    const { out } = await run(talk({ sigma: 10 }));
    expect(quoted(requests[0], 'A good answer')).toBe('Good day.');
    expect((await auditOf(out))[0].baseLength).toBe((await baselinesOf(out))[0].questions[0].baseLength);
    expect(new Set((await groupsOf(out)).flatMap(({ attempts }) => attempts.map(({ reward }) => reward)))).toContain(1);
    await expect(run(talk({ sigma: 10, maxTotalTokens: 10 }))).rejects.toThrow('judge.maxTotalTokens');
  });

  it("inspects forks of the attempts' sandboxes", async () => {
    const { judge } = judgeIn((request) => {
      if (request.tools)
        return request.messages.length > 2 ? 'Seen.' : calling('run', { command: 'cat work; rm work' });
      return verdict(request, (label) =>
        JSON.stringify(quoted(request, `${label}, on inspection`))?.includes('sound') ? 10 : 0,
      );
    });
    const policy = ({ results, luck }) =>
      results.length > 0 ? 'Done.' : calling('bash', { command: `echo ${luck < 0.5 ? 'sound' : 'broken'} > work` });
    const set = recipe(
      { judge, sandbox: 'virtual', harness: 'minimal' },
      'rl.steps=1',
      'rollouts.groups=1',
      'rollouts.groupSize=4',
      'domains.zoo.judge.baselineSamples=1',
    );
    const [{ attempts }] = await groupsOf((await run(set, policy)).out);
    const isSound = attempts.map(({ trajectory }) => JSON.stringify(trajectory.messages).includes('echo sound'));
    expect(new Set(isSound).size).toBe(2);
    expect(attempts.map(({ reward }) => reward > 0.5)).toEqual(isSound);
  });

  it('is not asked for synthesis, budgets or distillation, where the checks alone count', async () => {
    const { judge } = judgeIn((request) => (request.messages[0].role === 'user' ? 'It is 7' : verdict(request)));
    const set = recipe(
      { verifier: 'number', judge },
      `synthesize={model: ${judge.file}, samples: 1}`,
      'sft={epochs: 1}',
      'rl.efforts={max: {multiplier: 3}, low: {multiplier: 2}}',
      'mopd={steps: 1}',
    );
    const { out, summary } = await run(set, (turn) => `${rambling(turn)} 7`);
    expect(summary.synthesized).toMatchObject([{ verified: 3 }]);
    expect(await groupsOf(out, 'mopd')).not.toEqual([]);
    const labels = (await auditOf(out)).map(({ purpose, label }) => (purpose === 'rank' ? label : 'score'));
    expect(labels.filter((label) => !/^(rl-zoo-|score$)/.test(label))).toEqual([]);
  });

  it('can be the frozen cold start', async () => {
    const policy = (turn) => {
      if (turn.prompt.includes('numbered list')) return '1. It is polite.\n';
      if (turn.prompt.includes('Yes or No')) return turn.prompt.includes('Response: "Please') ? 'Yes' : 'No';
      return turn.luck < 0.5 ? 'Please.' : 'Go now.';
    };
    const runtime = scriptedRuntime(policy);
    const { out } = await trial(world, recipe({ judge: 'cold-start' }), { runtime });
    const attempts = (await groupsOf(out)).flatMap((group) => group.attempts);
    expect(new Set(attempts.filter(({ reward }) => reward === 1).map(replyOf))).toEqual(new Set(['Please.']));
    expect([runtime.peak.frozen, runtime.stillOpen.frozen]).toEqual([1, 0]);
  });

  it('stops when most groups go ungraded, and keeps its key out of the run folder', async () => {
    vi.stubEnv('JUDGE_KEY', 'sk-very-secret');
    const { baseURL } = await served((response) =>
      response.writeHead(401).end(`Refused ${response.req.headers.authorization}`),
    );
    const judge = { url: baseURL, name: 'm', keyEnv: 'JUDGE_KEY', sigma: null };
    const out = world.path('refused');
    await expect(run(recipe({ judge }, 'rollouts.groups=10'), rambling, { out })).rejects.toThrow(
      /of the last 20 groups went ungraded.*status 401.*Bearer \[the key\]/,
    );
    const files = (await readdir(out, { recursive: true })).filter((name) => /\.jsonl?$/.test(name));
    expect(files).toContain(join('judge', 'zoo', 'audit.jsonl'));
    for (const name of files) expect(await readFile(join(out, name), 'utf8')).not.toContain('very-secret');
  });

  it('is estimated by a dry run, which calls nothing', async () => {
    const { baseURL, requests } = await served(replies(verdict));
    const judge = { url: baseURL, name: 'm', sigma: null, maxCriteria: 1, prices: { input: 1, output: 2 } };
    const set = recipe({ judge, test: world.path('test.jsonl') }, 'rl.steps=1', 'eval={samples: 1, greedy: false}');
    const policy = ({ luck }) => `${luck}`;
    const plan = (...more) => planRun({ recipe: world.recipe(...set, ...more), runtime: scriptedRuntime(policy) });
    const [estimate] = (await plan()).judges;
    expect(estimate.cost).toBe((estimate.inputTokens + 2 * estimate.outputTokens) / 1e6);
    expect((await plan('domains.zoo.judge.maxTotalTokens=100')).warnings.join()).toContain('likely to meet its cap');
    expect(requests).toEqual([]);
    const [{ calls, cached }] = (await run(set, policy)).summary.judges;
    expect(calls + cached).toBe(estimate.calls);
  });

  it.each([
    [{ judge: 'model.js' }, /judge: a bare file is read only by an environment/],
    [{ judge: { coldStart: true, name: 'other' } }, /judge\.name: names another model/],
    [{ judge: { coldStart: true, share: 0.5 } }, /judge\.share: .*no checks/],
    [{ judge: { coldStart: true, inspect: true } }, /judge\.inspect: there is nothing to inspect/],
    [{ judge: { coldStart: true, sigm: 2 } }, /Did you mean "sigma"/],
    [{ judge: { coldStart: true, criterion: 'Kind.' }, environment: 'replay' }, /criterion: is read only with share/],
    [{ judge: { url: 'http://127.0.0.1/v1?key=secret', name: 'm' } }, /judge\.url: holds credentials/],
    [{ judge: { criterion: 'Kind.' } }, /judge: give one of/],
  ])('refuses %j', (domain, message) => expect(() => world.recipe(...recipe(domain))).toThrow(message));
});
