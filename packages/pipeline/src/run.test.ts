import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { mean, type Row } from '@temperkit/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { evaluate, findCheckpoint, isRunFolder, planRun, readRun, type Summary } from './index.ts';
import { outcomeOf, trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { createTableRuntime } from './testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeModel } from './testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

describe('the whole recipe', () => {
  const SET = [
    'rollouts={groups: 8, groupSize: 8, maxTokens: 24}',
    'rl.steps=16',
    'rl.validateEvery=8',
    'rl.efforts.max={multiplier: null, steps: 1}',
    'rl.efforts.low.startMultiplier=2',
    'mopd={steps: 12, groupSize: 2, learningRate: 0.05, sft: {steps: 20, learningRate: 0.05}}',
    'eval={split: test, samples: 4, headlineSamples: 8}',
  ];
  const seen = { sampled: [] as (readonly number[])[], scored: [] as (readonly number[])[], rows: [] as Row[] };
  const runtime = createTableRuntime({
    onSample: (prompt) => seen.sampled.push(prompt),
    onScore: (tokens) => seen.scored.push(tokens),
    onRows: (rows) => void seen.rows.push(...rows),
  });
  let out: string;
  let summary: Summary;
  beforeAll(async () => {
    ({ out, summary } = await trial(world, SET, { runtime }));
  });
  const sampled = (model: string, effort: string | null) =>
    summary.evals.find((row) => row.model === model && row.effort === effort && row.decoding === 'sampled');

  it('makes an expert that beats the cold start, and a student with an effort dial', () => {
    const chosen = summary.experts.filter((expert) => expert.chosen);
    expect(chosen).toHaveLength(1);
    const gain = summary.comparisons.find(
      (row) => row.model === 'expert' && row.effort === chosen[0]?.effort && row.decoding === 'sampled',
    );
    expect(gain).toMatchObject({ against: 'cold-start', n: 24, clusters: 12 });
    expect(gain?.ci95[0]).toBeGreaterThan(0);
    expect(sampled('student', 'low')?.tokens).toBeLessThan(0.7 * (sampled('student', 'max')?.tokens ?? 0));
    expect(sampled('student', 'low')?.score).toBeGreaterThan(sampled('cold-start', null)?.score ?? 1);
    expect(summary.maxLogprobGap).toBe(0);
  });

  it('evaluates every model both ways, with more samples for the headline pair', () => {
    const expected = (effort: string) => (summary.experts.find((e) => e.effort === effort)?.chosen ? 8 : 4);
    expect(summary.evals.map(({ model, effort, samples }) => `${model} ${effort} ${samples}`)).toEqual(
      [
        ['base null', 4],
        ['cold-start null', 8],
        ['expert max', expected('max')],
        ['expert low', expected('low')],
        ['student max', 4],
        ['student low', 4],
      ].flatMap(([name, samples]) => [`${name} ${samples}`, `${name} 1`]),
    );
    expect(summary.seconds).toBeGreaterThan(summary.trainSeconds + summary.evalSeconds);
  });

  it('shows the effort to the student alone', async () => {
    const { tokenizer } = await loadChatFormat(world.path('model'));
    const hasEffort = (tokens: ArrayLike<number>) => /brief|deeply/.test(tokenizer.decode(tokens));
    const rowsOf = (kind: string) => seen.rows.filter(({ objective }) => objective.kind === kind);
    expect(new Set(rowsOf('policy').map(({ tokens }) => hasEffort(tokens)))).toEqual(new Set([false]));
    expect(new Set(rowsOf('distill').map(({ tokens }) => hasEffort(tokens)))).toEqual(new Set([true]));
    expect(new Set(seen.scored.map(hasEffort))).toEqual(new Set([false]));
  });

  it('primes on correct trajectories only', async () => {
    const { tokenizer } = await loadChatFormat(world.path('model'));
    const texts = seen.rows
      .filter((row) => row.objective.kind === 'weights')
      .map((row) => tokenizer.decode(row.tokens));
    const primed = texts.filter((text) => /brief|deeply/.test(text));
    expect(primed.length).toBeGreaterThan(100);
    for (const text of primed) expect(text).toMatch(/(cat\?.*0|dog\?.*1|owl\?.*2|fox\?.*3)\D*$/s);
  });

  it('opens one trainable model at a time, and closes every model', () => {
    expect(runtime.peak).toEqual({ trainable: 1, frozen: 2 });
    expect(runtime.stillOpen).toEqual({ trainable: 0, frozen: 0 });
  });

  it('leaves a versioned folder with one checkpoint a stage', async () => {
    expect(await readdir(join(out, 'checkpoints'))).toHaveLength(summary.stages.length);
    for (const name of (await readdir(out, { recursive: true })).filter((name) =>
      /^(?!model\/).*\.jsonl?$/.test(name),
    )) {
      const file = join(out, name);
      const values = name.endsWith('l') ? await linesOf(file) : [JSON.parse(await readFile(file, 'utf8'))];
      expect(new Set(values.map((value) => value.formatVersion)), name).toEqual(new Set([1]));
    }
    expect(await readFile(join(out, 'state.json'), 'utf8')).not.toContain(out);
  });

  it('lets its checkpoints be found by name, and evaluated to the same numbers', async () => {
    expect([await isRunFolder(out), await isRunFolder(world.directory)]).toEqual([true, false]);
    await expect(findCheckpoint(out, 'expert')).rejects.toThrow(/It has: base, cold-start, expert-zoo-max/);
    const student = await findCheckpoint(out);
    const { domains } = (await readRun(out)).recipe;
    const results = await evaluate({ ...student, runtime, domains, samples: 4, maxTokens: 24 });
    expect(results).toEqual(summary.evals.filter(({ model }) => model === 'student'));
  });

  it('was planned with the steps that it took, without opening a model', async () => {
    const idle = createTableRuntime();
    const plan = await planRun({ recipe: world.recipe(...SET, 'runtime.memory=4GB'), runtime: idle });
    expect(plan.stages.map(({ id, steps }) => ({ id, steps }))).toEqual(
      summary.stages.map(({ id, steps }) => ({ id, steps })),
    );
    const { trainTokens = 0, contextTokens = 0, seconds } = plan.stages[0] ?? {};
    expect(trainTokens).toBe(summary.stages[0]?.trainedTokens);
    expect(seconds).toBeCloseTo((trainTokens + contextTokens) / 100, 1);
    expect(plan.memoryBytes).toBe(5e9);
    expect(plan.warnings).toEqual([expect.stringMatching(/needs about 5\.0 GB.*in-turn/)]);
    expect(idle.peak).toEqual({ trainable: 0, frozen: 0 });
  });
});

describe('shorter recipes', () => {
  let trained: string;
  beforeAll(async () => {
    const { out, summary } = await trial(world, ['rl=', 'mopd=', 'domains=']);
    expect(summary.model).toEqual({ name: 'cold-start', directory: 'model' });
    trained = join(out, 'model');
    await writeModel(trained);
  });

  it('runs RL alone, with no budgets, and compares with the base model', async () => {
    const { out, summary } = await trial(world, [
      `model.base=${trained}`,
      'sft=',
      'mopd=',
      'rl.efforts=',
      'eval.split=validation',
    ]);
    expect(summary.model.name).toBe('expert-zoo');
    expect(summary.comparisons[0]).toMatchObject({
      model: 'expert',
      effort: null,
      against: 'base',
      split: 'validation',
    });
    expect(await readdir(out)).not.toContain('budgets');
  });

  it('distils from a given teacher, with no grader', async () => {
    // The teacher has learned each animal's digit, which half of the student's demonstrations got wrong.
    const expert = await trial(world, ['mopd=', 'rl={steps: 30, learningRate: 0.1}', 'domains.zoo.validation=']);
    const teacher = join(expert.out, 'model');
    await writeModel(teacher);
    const domain = `domains.zoo={train: ${world.path('train.jsonl')}}`;
    const { steps } = await trial(world, ['rl=', domain, `mopd={teacher: ${teacher}, steps: 30, learningRate: 0.05}`]);
    const divergence = steps.flatMap(({ metrics }) => metrics.reverseKl ?? []);
    expect(mean(divergence.slice(-5))).toBeLessThan(0.25 * mean(divergence.slice(0, 5)));
  });

  it('gives a model distilled from itself reward 0, at any temperature', async () => {
    const set = [`model.base=${trained}`, 'sft=', 'rl=', `mopd.teacher=${trained}`, 'rollouts.temperature=0.5'];
    const { steps } = await trial(world, set);
    expect(steps.map(({ metrics }) => [metrics.reverseKl, metrics.gradNorm, metrics.logprobGap])).toEqual(
      Array(3).fill([0, 0, 0]),
    );
  });

  it('scores its teachers at the temperature that the student sampled at', async () => {
    const temperatures = new Set<number | undefined>();
    const runtime = createTableRuntime({ onScore: (_, temperature) => void temperatures.add(temperature) });
    await trial(world, ['rollouts.temperature=0.7', 'eval.temperature=0.3', 'rl.steps=1'], { runtime });
    expect(temperatures).toEqual(new Set([0.7]));
  });

  it('refuses a teacher with another tokenizer, or too short a context', async () => {
    await writeModel(world.path('foreign'), { words: ['other'] });
    await writeModel(world.path('narrow'), { contextLength: 32 });
    await expect(trial(world, ['rl=', `mopd.teacher=${world.path('foreign')}`])).rejects.toThrow(/different tokenizer/);
    await expect(trial(world, ['rl=', `mopd.teacher=${world.path('narrow')}`])).rejects.toThrow(/at most 32 tokens/);
  });

  it('trains the same student with teachers loaded in turn', async () => {
    const runtime = createTableRuntime();
    const inTurn = await trial(world, ['mopd.loadTeachers=in-turn'], { runtime });
    expect(await outcomeOf(inTurn.out)).toEqual(await outcomeOf((await trial(world, [])).out));
    expect(runtime.peak.frozen).toBe(1);
  });

  it('gives each domain its own chain from the cold start, and its own teachers', async () => {
    const starts: (string | undefined)[] = [];
    const runtime = createTableRuntime({
      onOpen: ({ train, checkpoint }) => void (train && starts.push(checkpoint?.location)),
    });
    const second = `domains.farm={train: ${world.path('train.jsonl')}, verifier: exact}`;
    const { out, summary, warnings } = await trial(world, [second, 'domains.zoo.validation=', 'mopd.steps=8'], {
      runtime,
    });
    expect(starts.map((location) => location?.replace(/.*[\\/]|-\d+-weights/g, ''))).toEqual([
      undefined,
      'sft',
      'rl-zoo-max',
      'sft',
      'rl-farm-max',
      'sft',
      'mopd-sft',
    ]);
    expect(summary.experts.filter(({ chosen }) => chosen).map(({ name }) => name)).toEqual([
      'expert-zoo-max',
      'expert-farm-max',
    ]);
    const groups = await linesOf(join(out, 'trajectories', 'mopd.jsonl'));
    expect(new Set(groups.map(({ domain, effort }) => `${domain} ${effort}`)).size).toBe(4);
    expect(runtime.peak.frozen).toBe(4);
    expect(warnings).toContainEqual(expect.stringMatching(/domains\.farm has no validation tasks/));
  });
});
