/** These run on a mock, and again on a real server under `npm run test:mlflow`. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { readMetrics } from '../folder/read-logs.ts';
import { runStages } from '../run.ts';
import { trainingStage } from '../training/stage.ts';

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-mlflow-'));
afterAll(() => rm(scratch, { recursive: true }));

const [experiments, runs] = [new Set(), []];
function mock(path, body) {
  const { pathname, searchParams: query } = new URL(path, 'http://mock/');
  const run = runs.find(({ info }) => info.run_id === (body?.run_id ?? query.get('run_id')));
  const shown = ({ info, tags, params, points }) => {
    const metrics = [...new Map(points.map((point) => [point.key, point])).values()];
    return { info, data: { tags, params, metrics } };
  };
  const name = query.get('experiment_name');
  const answers = {
    '/experiments/get-by-name': () => experiments.has(name) && { experiment: { experiment_id: name } },
    '/experiments/create': () => experiments.add(body.name) && { experiment_id: body.name },
    '/runs/create': () => {
      runs.unshift({
        info: { ...body, run_id: randomUUID(), status: 'RUNNING' },
        tags: body.tags,
        params: [],
        points: [],
      });
      return { run: shown(runs[0]) };
    },
    '/runs/search': () => {
      const own = runs.filter(({ info }) => info.experiment_id === body.experiment_ids[0]);
      return { runs: own.filter(({ tags }) => body.filter?.includes(tags[0].value) ?? true).map(shown) };
    },
    '/runs/update': () => Object.assign(run.info, body),
    '/runs/log-batch': () => [run.points.push(...(body.metrics ?? [])), run.params.push(...(body.params ?? []))] && {},
    '/metrics/get-history': () => ({ metrics: run.points.filter(({ key }) => key === query.get('metric_key')) }),
  };
  const answer = answers[pathname]();
  return [answer ? 200 : 404, answer || {}];
}

const REAL = process.env.TEMPERKIT_TEST_MLFLOW;
async function backend(path, body) {
  if (!REAL) return mock(path, body);
  const init = body && { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await fetch(`${REAL}/api/2.0/mlflow/${path}`, init);
  return [response.status, await response.json()];
}

/** A server in front of the backend. `fault` may say that it is `down`, `silent`, or that an answer is `lost`. */
async function setUp() {
  const front = { fault: () => undefined, logins: new Set(), experiment: `é ${randomUUID()}` };
  const server = createServer(async (request, response) => {
    front.logins.add(request.headers.authorization);
    const [path, body] = [request.url.replace('/api/2.0/mlflow/', ''), await text(request).catch(() => '')];
    const fault = front.fault(path);
    if (fault === 'silent') return;
    if (typeof fault === 'number') return response.writeHead(fault).end(request.headers.authorization);
    if (fault === 'down' || !request.complete) return request.socket.destroy();
    const [status, answer] = await backend(path, body ? JSON.parse(body) : undefined);
    if (fault === 'lost') return request.socket.destroy();
    response.writeHead(status).end(JSON.stringify(answer));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('MLFLOW_TRACKING_URI', `${url}/`);
  for (const name of ['TOKEN', 'USERNAME', 'PASSWORD']) vi.stubEnv(`MLFLOW_TRACKING_${name}`, '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });

  const runsThere = async () => {
    const [, { experiment }] = await backend(
      `experiments/get-by-name?experiment_name=${encodeURIComponent(front.experiment)}`,
    );
    return (await backend('runs/search', { experiment_ids: [experiment.experiment_id] }))[1].runs;
  };
  const history = async ({ info }, key) => {
    const [, { metrics }] = await backend(
      `metrics/get-history?run_id=${info.run_id}&metric_key=${key}&max_results=9999`,
    );
    return metrics.map(({ step, value }) => [step, value]).sort(([a], [b]) => a - b);
  };
  const train = (out, { steps = 6, rate = 1, abortAt, onStep, results, metrics, ...options } = {}) => {
    const [controller, warnings] = [new AbortController(), []];
    const stage = trainingStage({
      ...{ id: 'count', from: null, steps, optimizer: { learningRate: rate } },
      rows: () => ({
        async next(step) {
          await onStep?.(step);
          return { rows: [ROW], metrics: { square: step ** 2, ...metrics } };
        },
      }),
    });
    const onEvent = (event) => {
      if (event.type === 'warning') warnings.push(event.message);
      if (event.type === 'step' && event.step === abortAt) controller.abort(new Error('stopped'));
    };
    const mlflow = { experiment: front.experiment, results };
    return runStages({
      stages: [stage],
      runtime,
      base: 'b',
      out,
      mlflow,
      onEvent,
      signal: controller.signal,
      ...options,
    }).then(
      () => warnings,
      (error) => (error.message === 'stopped' ? warnings : Promise.reject(error)),
    );
  };
  return Object.assign(front, {
    url,
    hangUp: () => server.closeAllConnections(),
    runsThere,
    history,
    train,
    out: join(scratch, randomUUID()),
  });
}

const ROW = { tokens: [0, 1], mask: [0, 1], temperature: 1, objective: { kind: 'weights', weights: [1] } };
const learner = {
  accumulate: async () => [{ logprobs: Float32Array.of(-1) }],
  step: async () => ({ version: 1, tokens: 1, gradNorm: 1 }),
  save: ({ directory }) => mkdir(directory).then(() => ({ location: directory, version: 1 })),
};
const runtime = {
  describe: async () => ({ fingerprint: '' }),
  open: async () => ({ version: 0, learner, close() {} }),
};
const squares = (count) => Array.from({ length: count }, (_, step) => [step + 1, step ** 2]);
const SQUARE = 'count/train/square';

it('logs every number of a run, with its parameters and results, whatever they are called', async () => {
  const { out, train, runsThere, history } = await setUp();
  const odd = { 'pass@1 (%)': 1, '../up//': 2 };
  const metrics = { ...odd, ...Object.fromEntries(Array.from({ length: 1100 }, (_, i) => [`m${i}`, i])) };
  expect(await train(out, { steps: 2, metrics, seed: 7, results: () => ({ 'eval/a': 0.25 }) })).toEqual([]);
  const [run] = await runsThere();
  expect(run.info).toMatchObject({ status: 'FINISHED', run_name: out.split('/').at(-1) });
  expect(run.data.params).toContainEqual({ key: 'seed', value: '7' });
  expect(run.data.metrics).toHaveLength(Object.keys((await readMetrics(out))[0].values).length + 1);
  expect(await history(run, SQUARE)).toEqual(squares(2));
  for (const score of [0.25, 0.5]) await train(out, { steps: 2, seed: 7, results: () => ({ 'eval/a': score }) });
  expect(await history(run, 'eval/a')).toEqual([
    [0, 0.25],
    [1, 0.5],
  ]);
});

it('has each step once, in one run, however it was stopped and whatever the server missed', async () => {
  const front = await setUp();
  const faults = fc.array(fc.constantFrom(undefined, undefined, 'down', 'lost', 503), { maxLength: 14 });
  const stops = fc.array(fc.record({ abortAt: fc.integer({ min: 1, max: 6 }), faults }), {
    minLength: 1,
    maxLength: 3,
  });
  await fc.assert(
    fc.asyncProperty(stops, async (attempts) => {
      front.experiment = randomUUID();
      const out = join(scratch, randomUUID());
      for (const { abortAt, faults } of [...attempts, { faults: [] }]) {
        const left = [...faults];
        front.fault = () => left.shift();
        await front.train(out, { abortAt });
      }
      const [run, ...others] = await front.runsThere();
      expect([others, run.info.status, await front.history(run, SQUARE)]).toEqual([[], 'FINISHED', squares(6)]);
    }),
    { seed: 1, numRuns: 8 },
  );
});

it('shows steps as they are taken, and does not double those that a kill rolls back', async () => {
  const { out, train, runsThere, history } = await setUp();
  const onStep = async (step) => {
    if (step !== 5) return;
    await vi.waitFor(async () => expect(await history((await runsThere())[0], SQUARE)).toEqual(squares(5)), 20_000);
    await cp(out, `${out}-killed`, { recursive: true, filter: (path) => !/lock/.test(path) });
    throw new Error('killed');
  };
  await expect(train(out, { onStep, checkpoints: { everySteps: 3 } })).rejects.toThrow('killed');
  expect((await runsThere())[0].info.status).toBe('FAILED');
  const retaken = [];
  await train(`${out}-killed`, { onStep: (step) => retaken.push(step) });
  const [run, ...others] = await runsThere();
  expect([retaken, others, await history(run, SQUARE)]).toEqual([[3, 4, 5], [], squares(6)]);
  expect(await history(run, 'count/train/seconds')).toHaveLength(6);
});

it('begins another run when a stage starts over, and leaves the first as it was', async () => {
  const { out, train, runsThere, history } = await setUp();
  await train(out, { abortAt: 2 });
  expect((await runsThere())[0].info.status).toBe('KILLED');
  await train(out, { steps: 3, rate: 2, redo: 'count' });
  await train(out, { steps: 3, rate: 2 });
  const rates = await Promise.all((await runsThere()).map((run) => history(run, 'count/train/learningRate')));
  expect(rates.map((points) => points.map(([, rate]) => rate)).sort()).toEqual([
    [1, 1],
    [2, 2, 2],
  ]);
});

it('takes every step while the server is silent, and sends them when it is run again', async () => {
  const front = await setUp();
  const { out, train, runsThere, history } = front;
  let [asked, stepped] = [0, 0];
  front.fault = () => (++asked === 1 ? 'silent' : 'down');
  const onStep = async (step) => {
    await vi.waitFor(() => expect(asked).toBe(1), 20_000);
    stepped++;
    if (step === 5) front.hangUp();
  };
  const warnings = await train(out, { onStep });
  // Had a step waited for the request, its timeout would have been warned of.
  expect(warnings.join()).not.toContain('it does not answer');
  expect(warnings.at(-1)).toMatch(/is not up to date .* Run again to send the rest/);
  expect([stepped, existsSync(join(out, 'summary.json'))]).toEqual([6, true]);
  front.fault = () => undefined;
  await train(out);
  expect(await history((await runsThere())[0], SQUARE)).toEqual(squares(6));
});

it.for([
  [{ TOKEN: 'sesame' }, '', 'Bearer sesame'],
  [{ TOKEN: 'x', USERNAME: 'zoe', PASSWORD: 'sesame' }, '', `Basic ${btoa('zoe:sesame')}`],
  [{}, 'zoe:sesame%40@', `Basic ${btoa('zoe:sesame@')}`],
])('logs in with %j %s, and stores no secret', async ([variables, login, sent]) => {
  const front = await setUp();
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`MLFLOW_TRACKING_${name}`, value);
  vi.stubEnv('MLFLOW_TRACKING_URI', front.url.replace('//', `//${login}`));
  front.fault = () => 401;
  const warnings = await front.train(front.out, { steps: 1 });
  expect([[...front.logins], warnings.at(-1)]).toEqual([
    [sent],
    expect.stringContaining('401: check MLFLOW_TRACKING_TOKEN'),
  ]);
  const names = (await readdir(front.out)).filter((name) => name.includes('.json'));
  const stored = [
    ...warnings,
    ...(await Promise.all(names.map((name) => readFile(join(front.out, name), 'utf8')))),
  ].join();
  expect([stored.includes('sesame'), stored.includes(sent.split(' ')[1])]).toEqual([false, false]);
});

it('calls no server unless asked, and is refused before anything is written if none is named', async () => {
  const { out, train, logins } = await setUp();
  await train(`${out}-plain`, { steps: 1, mlflow: undefined });
  expect(logins.size).toBe(0);
  for (const uri of ['', 'sqlite:///mlflow.db']) {
    vi.stubEnv('MLFLOW_TRACKING_URI', uri);
    await expect(train(out)).rejects.toThrow('mlflow needs MLFLOW_TRACKING_URI');
  }
  expect(existsSync(out)).toBe(false);
});
