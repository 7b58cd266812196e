/** The entry of the engine's worker thread: a `LocalRuntime` that answers calls from its parent. */
import { parentPort, workerData } from 'node:worker_threads';
import { InputError, type Learner, type Model } from '@temperkit/core';
import type { LocalModel } from './local-model.ts';
import { LocalRuntime } from './local-runtime.ts';
import { type Call, type Calls, type FromWorker, type ToWorker, toWire } from './thread/protocol.ts';

const post = (message: FromWorker): void => parentPort?.postMessage(message);
const runtime = new LocalRuntime({ ...workerData, onDownload: (download) => post({ download }) });
const models = new Map<number, Model>();
const running = new Map<number, AbortController>();

function modelOf(id: number): Model {
  const model = models.get(id);
  if (!model) throw new InputError('The model is closed.');
  return model;
}

function register(id: number, model: Model & Pick<LocalModel, 'gauges'>): Calls['open'][1] {
  models.set(id, model);
  return { model: id, version: model.version, gauges: model.gauges.buffer };
}

function learnerOf(id: number): Learner {
  const { learner } = modelOf(id);
  if (!learner) throw new InputError('The model was opened without `train`.');
  return learner;
}

type Handlers = {
  [Name in keyof Calls]: (argument: Calls[Name][0], id: number, signal: AbortSignal) => Promise<Calls[Name][1]>;
};

const handlers: Handlers = {
  describe: ({ base }, _, signal) => runtime.describe(base, { signal }),
  open: async (options, id) => register(id, await runtime.open(options)),
  trainDraft: async (options, id) => register(id, await runtime.trainDraft(options)),
  verify: (options) => runtime.verify(options),
  export: (options) => runtime.export(options),
  addTokens: (options) => runtime.addTokens(options),
  merge: (options) => runtime.merge(options),
  estimate: (options) => runtime.estimate(options),
  estimateMemory: (options) => runtime.estimateMemory(options),
  sample: ({ model, request, stream }, id, signal) =>
    modelOf(model).sample({ ...request, signal, onToken: stream ? (token) => post({ id, token }) : undefined }),
  score: ({ model, request }) => modelOf(model).score(request),
  async likeliest({ model, request }) {
    const result = await modelOf(model).likeliest?.(request);
    if (!result) throw new InputError('A model that trains a draft head does not name its likeliest tokens.');
    return result;
  },
  accumulate: ({ model, rows }) => learnerOf(model).accumulate(rows),
  step: ({ model, options }) => learnerOf(model).step(options),
  save: ({ model, options }) => learnerOf(model).save(options),
  async closeModel({ model }) {
    await models.get(model)?.close();
    models.delete(model);
  },
};

async function answer<Name extends keyof Calls>({ id, name, argument }: Call<Name>): Promise<void> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    post({ id, result: await handlers[name](argument, id, controller.signal) });
  } catch (error) {
    post({ id, error: toWire(error) });
  } finally {
    running.delete(id);
  }
}

parentPort?.on('message', (messages: ToWorker[]) => {
  for (const message of messages) {
    if ('abort' in message) running.get(message.id)?.abort();
    else void answer(message);
  }
});
