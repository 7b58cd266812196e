/** Backends that need GPUs, and failures that a real server will not produce on demand. `npm run test:skyrl` has JAX. */
import { InputError, OutageError } from '@temperkit/core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { baseFolder } from '../testing/mock.ts';
import { BACKENDS, mockSkyRl } from '../testing/skyrl.ts';
import { createTinkerRuntime } from './runtime.ts';

const LORA = { lora: { rank: 4 } };
const rowOf = (mask, weights) => ({
  tokens: mask.map((_, i) => i + 1),
  mask,
  temperature: 1,
  objective: { kind: 'weights', weights },
});
const ROW = rowOf([0, 1], [1]);

const REQUEST = { prompt: [1, 2], maxTokens: 4, seed: 5, stop: [9] };

async function start(backend = BACKENDS.jax, options = {}) {
  const server = await mockSkyRl(backend);
  const runtime = createTinkerRuntime({ url: server.url, model: 'served', ...options });
  onTestFinished(() => runtime.close());
  const base = baseFolder();
  return {
    ...{ ...server, runtime, base },
    calls: (route) => server.ran.filter((call) => call.route === route).map(({ body }) => body),
    /** Forgets the calls that opening makes. */
    open: () => runtime.open({ base, train: LORA }).finally(() => server.ran.splice(0)),
  };
}

/** How far the toy model's weights for the tokens 2 and 3 have moved. */
const movesOf = async (model) => Array.from(await model.score({ tokens: [1, 2, 3] }), (value, i) => value + 2 + i);
const near = (...values) => values.map((value) => expect.closeTo(value, 5));

describe.for(Object.entries(BACKENDS))('on %s', ([, backend]) => {
  test.for([undefined, 'mean', 'sum'])(
    'every token of a step weighs the same, with reduction: %s',
    async (reduction) => {
      const { open, state } = await start(backend, { reduction });
      const model = await open();
      expect(await model.learner.accumulate([rowOf([0, 0, 1, 0], [1])])).toEqual([{ logprobs: Float32Array.of(-3) }]);
      await model.learner.accumulate([rowOf([0, 1, 1], [1, -3])]);
      const stepped = await model.learner.step({ learningRate: 1 });
      expect(stepped).toEqual({ version: 1, tokens: 3, gradNorm: expect.closeTo(Math.sqrt(5) / 3) });
      expect(await movesOf(model)).toEqual(near(1 / 3, -2 / 3));
      expect(state.mergedModelsWritten).toBe(0);
    },
  );

  test('a step too large for one call loses none of its rows', async () => {
    const model = await (await start(backend)).open();
    await model.learner.accumulate([...Array(1024).fill(ROW), rowOf([0, 0, 1], [1])]);
    await model.learner.step({ learningRate: 1025 / 1024 });
    expect(await movesOf(model)).toEqual(near(1, 1 / 1024));
  });

  test('the probe leaves one adapter, with no step and no gradient', async () => {
    const { open, adapters } = await start(backend);
    await open();
    const zeros = Array(10).fill(0);
    expect([...adapters.values()]).toMatchObject([{ weights: zeros, gradient: zeros, steps: 0, rows: 0 }]);
  });

  test('the base and a checkpoint sample and score, and leave no adapter behind', async () => {
    const { runtime, base, open, adapters } = await start(backend);
    const trained = await open();
    await trained.learner.accumulate([ROW]);
    await trained.learner.step({ learningRate: 0.5 });
    const saved = await trained.learner.save();
    await trained.close();
    for (const checkpoint of [undefined, saved]) {
      const model = await runtime.open({ base, checkpoint });
      const [moves, sample] = await Promise.all([movesOf(model), model.sample(REQUEST)]);
      expect([moves, sample.logprobs]).toEqual([near(checkpoint ? 0.5 : 0, 0), [-7, -9]]);
      await model.close();
    }
    expect(adapters.size).toBe(0);
  });

  test('sampling works beside a pass, and after a step that was skipped', async () => {
    const model = await (await start(backend)).open();
    await Promise.all([model.sample(REQUEST), model.learner.accumulate([rowOf([0, 1], [Number.NaN])])]);
    expect(await model.learner.step()).toMatchObject({ skipped: 'non-finite' });
    expect(await model.sample(REQUEST)).toMatchObject({ tokens: [7, 9], versions: [0, 0] });
  });
});

test('on Megatron a teacher scores while the student samples, and FSDP says that it holds one model', async () => {
  const { runtime, base, open } = await start(BACKENDS.megatron);
  const [student, teacher] = [await open(), await runtime.open({ base })];
  const attempt = async (seed) => {
    for (const prompt of [[1], [1, 2]]) await student.sample({ ...REQUEST, prompt, seed });
    return movesOf(teacher);
  };
  expect(await Promise.all([movesOf(teacher), ...[1, 2, 3].map(attempt)])).toEqual(Array(4).fill([0, 0]));

  const fsdp = await start(BACKENDS.fsdp);
  await fsdp.open();
  await expect(fsdp.runtime.open({ base: fsdp.base })).rejects.toThrow('holds one model at a time');
});

test.for([
  ['merge_lora', { mergesAdapters: true }],
  ['no log-probabilities', { hidesLogprobs: true }],
  ['Set runtime.tinker.reduction', { hidesNorm: true }],
  ['scaled by 0.125', { divisors: ({ tokens }) => [1, tokens] }],
  ['scaled by 0.500', { divisors: ({ rows }) => [1, rows] }],
])('a server that would train wrongly is refused before training: %s', async ([message, changes]) => {
  const { open, adapters } = await start({ ...BACKENDS.megatron, ...changes });
  const error = await open().catch((error) => error);
  expect([InputError.is(error), error.message, adapters.size]).toEqual([true, expect.stringContaining(message), 0]);
});

test('a declared reduction serves where none can be measured', async () => {
  const model = await (await start({ ...BACKENDS.jax, hidesNorm: true }, { reduction: 'mean' })).open();
  await model.learner.accumulate([rowOf([0, 1, 1], [1, 2])]);
  await model.learner.step({ learningRate: 1 });
  expect(await movesOf(model)).toEqual(near(0.5, 1));
});

test('a step that was turned away, or whose result was slow, is applied once', async () => {
  const { open, calls, trouble } = await start();
  const { learner } = await open();
  Object.assign(trouble, { forward: [503, 'drop'], optim_step: [429], retrieve_future: [] });
  await learner.accumulate([ROW]);
  trouble.retrieve_future.push(408, 502, 'drop');
  expect((await learner.step()).version).toBe(1);
  expect([calls('forward_backward').length, calls('optim_step').length]).toEqual([1, 1]);
});

test.each([
  ['optim_step', 'drop', 1],
  ['optim_step', 500, 0],
  ['forward_backward', 'drop', 0],
])('after %s meets %s, nothing is sent again, and nothing is saved', async (route, fate, steps) => {
  const { open, calls, trouble } = await start();
  const model = await open();
  trouble[route] = [fate];
  await model.learner.accumulate([ROW]);
  await expect(model.learner.step()).rejects.toSatisfy(OutageError.is);
  for (const next of [
    model.learner.step(),
    model.learner.save(),
    model.sample({ prompt: [1], maxTokens: 2, seed: 0 }),
  ]) {
    await expect(next).rejects.toThrow('may or may not');
  }
  expect([calls('forward_backward').length, calls('optim_step').length]).toEqual([1, steps]);
});

test('an aborted sample ends before the next step, and is handed to the request that repeats it', async () => {
  const { open, ran, calls } = await start();
  const model = await open();
  const pause = new AbortController();
  const paused = model.sample({ ...REQUEST, signal: pause.signal });
  await new Promise(setImmediate);
  pause.abort();
  expect(await paused).toMatchObject({ tokens: [], stopReason: 'aborted' });
  await model.learner.accumulate([ROW]);
  await model.learner.step();
  const order = ran.map(({ route }) => route);
  expect(order.indexOf('sampled')).toBe(order.indexOf('forward') - 1);
  expect(await model.sample(REQUEST)).toEqual({
    tokens: [7, 9],
    logprobs: [-7, -9],
    versions: [0, 0],
    stopReason: 'stop',
  });
  expect(calls('asample').length).toBe(1);
  expect((await model.sample(REQUEST)).versions).toEqual([1, 1]);
  expect(await model.score({ tokens: [1, 2, 3], positions: [2] })).toEqual(Float32Array.of(-3));
});

test('what the API cannot do is refused by name, and a key is never repeated', async () => {
  const { runtime, base, open, trouble } = await start(BACKENDS.jax, { model: 'other', apiKey: 'tml-secret' });
  trouble.create_session = [401];
  await expect(runtime.describe(base)).rejects.toThrow('does not serve other, but served');
  await expect(runtime.open({ base, train: 'full' })).rejects.toThrow('model.lora');
  await expect(runtime.open({ base, train: LORA, qat: true })).rejects.toThrow('no qat');
  await expect(runtime.open({ base, checkpoint: { location: '/here', version: 1 } })).rejects.toSatisfy(InputError.is);
  await expect(open()).rejects.toThrow('401 no, [the key]');
  await expect((await open()).learner.accumulate([{ ...ROW, temperature: 0.7 }])).rejects.toThrow('temperature 1');
});

test('a server that stays down is an outage', async () => {
  const { runtime, base, trouble } = await start(BACKENDS.jax, { patienceMs: 150 });
  trouble.get_server_capabilities = Array(50).fill(503);
  await expect(runtime.describe(base)).rejects.toSatisfy(OutageError.is);
});
