import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { readMetrics } from './folder/read-logs.ts';
import { locate, readState } from './folder/state.ts';
import { readStatus } from './folder/status.ts';
import { readDiagnoses } from './folder/warnings.ts';
import { runStages } from './run.ts';
import { resultOf, trainingStage } from './training/stage.ts';

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-stages-'));
afterAll(() => rm(scratch, { recursive: true }));
const newFolder = () => join(scratch, randomUUID());

/** A model of one number. A step adds its rows' weights to it, so the result shows which steps were taken. */
const runtime = {
  name: 'counter',
  describe: async (base) => ({ fingerprint: base }),
  async open({ checkpoint }) {
    const model = {
      value: checkpoint ? Number(await readFile(join(checkpoint.location, 'value'), 'utf8')) : 0,
      version: 0,
    };
    let pending = 0;
    const learner = {
      async accumulate(rows) {
        for (const { objective } of rows) pending += objective.weights[0];
        return rows.map(() => ({ logprobs: Float32Array.of(-1) }));
      },
      async step() {
        [model.value, pending] = [model.value + pending, 0];
        return { version: ++model.version, tokens: 1, gradNorm: 1 };
      },
      async save({ directory }) {
        await mkdir(directory);
        await writeFile(join(directory, 'value'), String(model.value));
        return { location: directory, version: model.version };
      },
    };
    return Object.assign(model, { learner, close: async () => {} });
  },
};

const rowOf = (weight) => ({
  tokens: [0, 1],
  mask: [0, 1],
  temperature: 1,
  objective: { kind: 'weights', weights: [weight] },
});

/** It adds 1, 2, 3 and so on, and keeps its place in a snapshot. */
const counting = (id, from, steps, more = {}) =>
  trainingStage({
    ...{ id, from, steps, optimizer: { learningRate: 1 } },
    rows(_, snapshot = 0) {
      let count = snapshot;
      return { next: async () => ({ rows: [rowOf(++count)], metrics: { count } }), snapshot: () => count };
    },
    ...more,
  });

async function run(stages, out, { abortAt, ...options } = {}) {
  const [controller, stepped] = [new AbortController(), []];
  const onEvent = (event) => {
    if (event.type !== 'step') return;
    if (stepped.push(event.stage) === abortAt) controller.abort(new Error('stopped'));
  };
  const summary = await runStages({
    stages,
    runtime,
    base: 'zero',
    out,
    signal: controller.signal,
    onEvent,
    ...options,
  });
  const values = {};
  for (const [id, { weights }] of Object.entries((await readState(out)).stages)) {
    values[id] = (await runtime.open({ checkpoint: locate(out, weights) })).value;
  }
  return { summary, stepped, values };
}

it('ends as an unbroken run does, wherever it is stopped', async () => {
  const stages = [counting('a', null, 3), counting('b', 'a', 4)];
  for (let abortAt = 1; abortAt < 7; abortAt++) {
    const out = newFolder();
    await expect(run(stages, out, { abortAt })).rejects.toThrow('stopped');
    const { values, stepped, summary } = await run(stages, out);
    expect([values, stepped.length, summary.model.name]).toEqual([{ a: 6, b: 16 }, 7 - abortAt, 'b']);
    expect((await readMetrics(out)).map(({ values }) => values.count)).toEqual([1, 2, 3, 1, 2, 3, 4]);
  }
});

it('redoes exactly the stages that need the one named, in any graph', async () => {
  const graphs = fc.array(fc.array(fc.boolean(), { minLength: 4, maxLength: 4 }), { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(graphs, fc.nat(), async (edges, pick) => {
    const needsOf = (i) => edges[i].flatMap((has, j) => (has && j < i ? [j] : []));
    const stages = edges.map((_, i) => counting(`s${i}`, null, 1, { needs: needsOf(i).map((j) => `s${j}`) }));
    const [out, redone] = [newFolder(), pick % edges.length];
    const reaches = (i) => i === redone || needsOf(i).some(reaches);
    await run(stages, out);
    const { stepped } = await run(stages, out, { redo: `s${redone}` });
    expect(stepped).toEqual(stages.filter((_, i) => reaches(i)).map(({ id }) => id));
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

it('keeps the checkpoint with the lowest validation loss, through a resume', async () => {
  const validator = { every: 2, validate: async ({ value }) => ({ metrics: { loss: Math.abs(value - 11) } }) };
  const [stages, out] = [[counting('a', null, 7, { validator })], newFolder()];
  await expect(run(stages, out, { abortAt: 5 })).rejects.toThrow('stopped');
  expect((await run(stages, out)).values).toEqual({ a: 10 });
  const validations = (await readMetrics(out)).filter(({ type }) => type === 'validation');
  expect(validations.map(({ step, best }) => [step, best])).toEqual([
    [0, true],
    [2, true],
    [4, true],
    [6, false],
    [7, false],
  ]);
});

it('refuses a changed optimizer, origin or base, and loses nothing', async () => {
  const [a, out] = [counting('a', null, 1), newFolder()];
  await run([a, counting('b', 'a', 1)], out);
  await expect(run([a, counting('b', 'a', 1, { optimizer: { learningRate: 2 } })], out)).rejects.toThrow(
    /learningRate was 1 and is now 2.*--redo b/,
  );
  await expect(run([a, counting('b', null, 1)], out)).rejects.toThrow('from was');
  await expect(run([a, counting('b', 'a', 1)], out, { base: 'other' })).rejects.toThrow(
    'the content of base has changed',
  );
  expect((await run([a, counting('b', 'a', 1)], out)).stepped).toEqual([]);
});

it.each([
  [[counting('a', 'b', 1), counting('b', null, 1)], 'Stage a needs b, which is not among those before it'],
  [[counting('a', null, 1), counting('a', null, 1)], 'Two stages have the id a'],
  [[counting('../a', null, 1)], 'an id is letters'],
  [[counting('base', null, 1)], 'another checkpoint is named base'],
  [[{ id: 'a', kind: 'note' }], 'Stage a: needs'],
  [[counting('a', null, 1.5)], 'Stage a: steps'],
  [[counting('a', undefined, 1)], 'Stage a: from'],
  [[counting('a', null, 1, { optimizer: {} })], 'optimizer.learningRate'],
])('refuses a list that cannot run, before it makes a folder (%#)', async (stages, message) => {
  const out = newFolder();
  await expect(run(stages, out)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

it('checks the origin and the optimizer of a stage that has settings of its own', async () => {
  const [a, out] = [counting('a', null, 1), newFolder()];
  await run([a, counting('b', 'a', 1, { settings: { data: 1 } })], out);
  await expect(run([a, counting('b', null, 1, { settings: { data: 1 } })], out)).rejects.toThrow('from was');
  await expect(run([a, counting('b', 'a', 1, { settings: { data: 2 } })], out)).rejects.toThrow('data was 1');
});

it('redoes through a stage that trains nothing, and still ends in the last stage', async () => {
  let forgotten = 0;
  const between = { id: 'data', kind: 'data', needs: ['a'], forget: async () => void forgotten++ };
  const stages = [counting('a', null, 1), between, counting('b', null, 1, { needs: ['data'] }), counting('c', null, 1)];
  const out = newFolder();
  await run(stages, out);
  expect([(await run(stages, out, { redo: 'a' })).stepped, forgotten]).toEqual([['a', 'b'], 1]);
  expect((await readState(out)).final).toBe('c');
});

it('stays readable after a metric that is not finite, and refuses a validator that nothing ranks', async () => {
  const validated = (metricsOf) => [
    counting('a', null, 2, { validator: { every: 1, validate: async ({ value }) => ({ metrics: metricsOf(value) }) } }),
  ];
  const odd = validated((value) => ({ loss: value === 1 ? 1 : Number.NaN, f1: Number.NaN }));
  expect((await run(odd, newFolder())).values).toEqual({ a: 1 });
  await expect(
    run(
      validated(() => ({ f1: 1 })),
      newFolder(),
    ),
  ).rejects.toThrow('returns no loss');
});

it('adds to the summary what a stage outside the loop returns', async () => {
  const after = {
    id: 'after',
    kind: 'note',
    needs: ['a'],
    run: async (context) => ({ noted: resultOf(context, 'a').name }),
  };
  expect((await run([counting('a', null, 1), after], newFolder())).summary).toMatchObject({
    noted: 'a',
    stages: [{ id: 'a' }],
  });
});

it('sizes a resumed run for the machine that it began on, and warns if this one is smaller', async () => {
  const [limit, open] = [vi.spyOn(process, 'constrainedMemory'), vi.spyOn(runtime, 'open')];
  onTestFinished(() => void vi.restoreAllMocks());
  const [out, stages] = [newFolder(), [counting('a', null, 3)]];
  limit.mockReturnValue(1e9);
  await expect(run(stages, out, { abortAt: 1 })).rejects.toThrow('stopped');
  limit.mockReturnValue(5e8);
  const { warnings } = (await run(stages, out)).summary;
  // The last is `run` above, reading the result back.
  expect(open.mock.calls.map(([options]) => options.machineMemory)).toEqual([1e9, 1e9, undefined]);
  expect(JSON.stringify(warnings)).toContain('began on a machine with more memory');
});

it('tells a run that is going from one that was stopped, failed or killed', async () => {
  const [out, seen] = [newFolder(), []];
  const watching = { id: 'watch', kind: 'check', needs: [], run: async () => void seen.push(await readStatus(out)) };
  await expect(run([watching, counting('a', null, 3)], out, { abortAt: 1 })).rejects.toThrow('stopped');
  expect([seen[0].state, await readStatus(out)]).toMatchObject(['running', { state: 'stopped', stage: 'a' }]);

  const failing = { ...watching, run: () => Promise.reject(new Error('no disk')) };
  await expect(run([failing, counting('a', null, 3)], out)).rejects.toThrow('no disk');
  expect(await readStatus(out)).toEqual({ state: 'failed', stage: 'watch', error: 'no disk' });

  await run([counting('a', null, 3)], out);
  expect(await readStatus(out)).toEqual({ state: 'finished' });
  // What a kill leaves.
  await writeFile(join(out, 'status.json'), JSON.stringify(seen[0]));
  expect(await readStatus(out)).toMatchObject({ state: 'killed', memory: { usedBytes: expect.any(Number) } });
});

it('diagnoses a stage when it stops, and anew once it has gone on', async () => {
  const [out, stages, controller] = [newFolder(), [counting('a', null, 3)], new AbortController()];
  const diagnose = ({ id }, lines) => [{ name: 'short', stage: id, message: `Short: ${lines.length} steps.` }];
  const options = { stages, runtime, base: 'base', out, diagnose };
  const onEvent = ({ type }) => type === 'step' && controller.abort(new Error('stopped'));
  await expect(runStages({ ...options, signal: controller.signal, onEvent })).rejects.toThrow('stopped');
  expect(await readDiagnoses(out)).toEqual([{ name: 'short', stage: 'a', message: 'Short: 1 steps.' }]);
  const { warnings, diagnoses } = await runStages({ ...options, onStart: (warn) => warn('Mine.') });
  expect([warnings, diagnoses.length]).toEqual([['Mine.', 'Short: 3 steps.'], 1]);
});
