/** Failures that a real server will not produce on demand. `npm run test:skyrl` has the real one. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, OutageError } from '@temperkit/core';
import { expect, onTestFinished, test } from 'vitest';
import { baseFolder, mockServer } from '../testing/mock.ts';
import { createTinkerRuntime } from './runtime.ts';

const LORA = { lora: { rank: 4 } };
const rowOf = (mask, weights) => ({
  tokens: mask.map((_, i) => i + 1),
  mask,
  temperature: 1,
  objective: { kind: 'weights', weights },
});
const ROW = rowOf([0, 1], [1]);

/** `trouble[route]` is used up one entry a call: a status, or `drop` to run the call and then lose its answer. */
async function start(trouble = {}, options = {}) {
  const [ran, futures] = [[], []];
  const work = {
    create_model: () => ({}),
    unload_model: () => ({}),
    save_weights: ({ path }) => ({ path: `tinker://m/weights/${path}` }),
    save_weights_for_sampler: ({ path }) => ({ path: `tinker://m/${path}` }),
    forward: ({ forward_input: { data } }) => ({
      loss_fn_outputs: data.map((datum) => ({
        logprobs: { data: datum.loss_fn_inputs.target_tokens.data.map((id) => -id) },
      })),
    }),
    forward_backward: () => ({}),
    optim_step: () => ({ metrics: { 'skyrl.ai/grad_norm': 0.5 } }),
    asample: async () => {
      await sleep(60);
      ran.push({ route: 'sampled' });
      return { sequences: [{ tokens: [7, 9], logprobs: [-1, -2] }], prompt_logprobs: [null, -3, -4] };
    },
  };
  const troubled = (route, answer) => (body, response, request) => {
    const fate = trouble[route]?.shift();
    if (typeof fate === 'number') return void response.writeHead(fate).end(`no, ${request.headers['x-api-key']}`);
    if (route !== 'retrieve_future') ran.push({ route, body });
    const result = answer(body);
    return fate === 'drop' ? void response.destroy() : result;
  };
  const routes = {
    ...Object.fromEntries(
      Object.entries(work).map(([route, run]) => [
        route,
        (body) => ({ request_id: `${futures.push(run(body)) - 1}`, model_id: 'm' }),
      ]),
    ),
    create_session: () => ({ session_id: 's' }),
    get_server_capabilities: () => ({ supported_models: [{ model_name: 'served' }] }),
    retrieve_future: ({ request_id: id }) => futures[id],
  };
  const url = await mockServer(
    Object.fromEntries(Object.entries(routes).map(([route, answer]) => [route, troubled(route, answer)])),
  );
  const runtime = createTinkerRuntime({ url, model: 'served', ...options });
  onTestFinished(() => runtime.close());
  const base = baseFolder();
  const calls = (route) => ran.filter((call) => call.route === route).map(({ body }) => body);
  return { runtime, base, ran, calls, open: () => runtime.open({ base, train: LORA }) };
}

test.each([
  ['mean', [0, 2 / 3, 0], [4 / 3, -8 / 3]],
  ['sum', [0, 1 / 3, 0], [1 / 3, -2 / 3]],
])("under the server's %s, every token of a step weighs the same", async (reduction, first, second) => {
  const { open, calls } = await start({}, { reduction });
  const { learner } = await open();
  expect(await learner.accumulate([rowOf([0, 0, 1, 0], [1])])).toEqual([{ logprobs: Float32Array.of(-3) }]);
  await learner.accumulate([rowOf([0, 1, 1], [1, -2])]);
  expect(await learner.step()).toEqual({ version: 1, tokens: 3, gradNorm: 0.5 });
  const sent = calls('forward_backward')[0].forward_backward_input.data.map((datum) => datum.loss_fn_inputs);
  expect(sent.map(({ advantages }) => advantages.data)).toEqual([first, second]);
  expect([sent[0].weights.data, sent[0].logprobs.data]).toEqual([
    [0, 1, 0],
    [0, -3, 0],
  ]);
});

test('a step that was turned away, or whose result was slow, is applied once', async () => {
  const trouble = { forward: [503, 'drop'], optim_step: [429], retrieve_future: [] };
  const { open, calls } = await start(trouble);
  const { learner } = await open();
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
  const { open, calls } = await start({ [route]: [fate] });
  const model = await open();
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
  await model.learner.accumulate([ROW]);
  const request = { prompt: [1, 2], maxTokens: 4, seed: 5, stop: [9] };
  expect(await model.sample({ ...request, signal: AbortSignal.timeout(20) })).toMatchObject({
    tokens: [],
    stopReason: 'aborted',
  });
  await model.learner.step();
  const order = ran.map(({ route }) => route);
  expect(order.indexOf('sampled')).toBe(order.indexOf('forward_backward') - 1);
  expect(await model.sample(request)).toEqual({
    tokens: [7, 9],
    logprobs: [-1, -2],
    versions: [0, 0],
    stopReason: 'stop',
  });
  expect(calls('asample').length).toBe(1);
  expect((await model.sample(request)).versions).toEqual([1, 1]);
  expect(await model.score({ tokens: [1, 2, 3], positions: [2] })).toEqual(Float32Array.of(-4));
});

test('what the API cannot do is refused by name, and a key is never repeated', async () => {
  const { runtime, base, open } = await start({ create_session: [401] }, { model: 'other', apiKey: 'tml-secret' });
  await expect(runtime.describe(base)).rejects.toThrow('does not serve other, but served');
  await expect(runtime.open({ base, train: 'full' })).rejects.toThrow('model.lora');
  await expect(runtime.open({ base, train: LORA, qat: true })).rejects.toThrow('no qat');
  await expect(runtime.open({ base, checkpoint: { location: '/here', version: 1 } })).rejects.toSatisfy(InputError.is);
  await expect(open()).rejects.toThrow('401 no, [the key]');
  await expect((await open()).learner.accumulate([{ ...ROW, temperature: 0.7 }])).rejects.toThrow('temperature 1');
});

test('a server that stays down is an outage', async () => {
  const { runtime, base } = await start({ get_server_capabilities: Array(50).fill(503) }, { patienceMs: 150 });
  await expect(runtime.describe(base)).rejects.toSatisfy(OutageError.is);
});
