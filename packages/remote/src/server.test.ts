import { setTimeout as sleep } from 'node:timers/promises';
import { OutageError } from '@temperkit/core';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { createTinkerRuntime } from './index.ts';
import { baseFolder, mockServer } from './testing/mock.ts';

const CAPABILITIES = JSON.stringify({ supported_models: [{ model_name: 'served' }] });

async function describeOn(answer, options) {
  const url = await mockServer({ get_server_capabilities: (_, response) => answer(response) });
  return createTinkerRuntime({ url, model: 'served', patienceMs: 0, ...options }).describe(baseFolder());
}

test("a slow answer outlasts the limits of Node's own fetch", async () => {
  // Those are 300 s. Here they are as short as they can be, which is about a second.
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  const late = (response) => sleep(1600).then(() => void response.end(CAPABILITIES));
  const lateBody = (response) => response.write(' ') && late(response);
  expect(await Promise.all([describeOn(late), describeOn(lateBody)])).toHaveLength(2);
});

test('a server that is silent for timeoutMs, before its headers or after, is an outage', async () => {
  const silences = [() => {}, (response) => void response.write(' ')];
  const errors = await Promise.all(
    silences.map((answer) => describeOn(answer, { timeoutMs: 20 }).catch((error) => error)),
  );
  expect(errors.map((error) => OutageError.is(error) && /Timeout/.test(error.message))).toEqual([true, true]);
});
