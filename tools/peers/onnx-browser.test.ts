/** `examples/browser` as its README starts it, in a real Chromium. */
import { cpSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { resolveModel } from '@temperkit/engine';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { ROOT } from '../release/workspace.ts';
import { startPeer } from './server.ts';

const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>';

const { path, json, remove } = await createWorkspace();
const browser = await chromium.launch({
  executablePath: process.env.CHROME_PATH ?? '/usr/bin/chromium',
  args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
afterAll(() => Promise.all([browser.close(), remove()]));

async function serve(model, out) {
  const [{ directory }, port] = [
    await json(`export ${model} --format onnx --out ${out} --threads 1`),
    await freePort(),
  ];
  const origin = `http://127.0.0.1:${port}`;
  const server = await startPeer(
    [process.execPath, join(ROOT, 'examples/browser/serve.js'), directory, `${port}`],
    origin,
    {},
  );
  onTestFinished(server.stop);
  return origin;
}

/** What the page's policy blocks is no request, but an error on its console. */
async function visit(origin) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  const [page, requests, errors] = [await context.newPage(), [], []];
  context.on('request', (request) => requests.push(request.url()));
  context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', ({ message }) => errors.push(message));
  await page.goto(origin);
  const settled = () => page.getByRole('status').filter({ hasNotText: '…' }).textContent({ timeout: 600_000 });
  async function say(text) {
    await page.getByLabel('Message').fill(text);
    await page.getByRole('button', { name: 'Send' }).click();
    return { status: await settled(), reply: await page.locator('li').last().textContent() };
  }
  return { page, requests, errors, say, status: await settled() };
}

test('answers with the quantised SmolLM2, shows markup as text, and asks only its own origin', async () => {
  const origin = await serve(await resolveModel('HuggingFaceTB/SmolLM2-135M-Instruct'), 'smollm2');
  const { page, requests, errors, say, status } = await visit(origin);
  expect([status, errors]).toEqual(['Ready.', []]);
  expect(await say('What is the capital of France?')).toEqual({
    status: 'Ready.',
    reply: expect.stringMatching(/^The capital of France is Paris\./),
  });
  expect((await say('And of Italy?')).reply).toContain('Rome');

  await page.getByRole('button', { name: 'New chat' }).click();
  const { reply } = await say(`Repeat this exactly: ${MARKUP}`);
  expect(reply).toMatch(/<(img|b)/);
  expect(await page.locator('li').allTextContents()).toEqual([`Repeat this exactly: ${MARKUP}`, reply]);
  expect(await page.locator('li *').count()).toBe(0);

  const files = [...new Set(requests)].map((url) => url.replace(origin, ''));
  console.log(files);
  expect(errors).toEqual([]);
  expect(requests.filter((url) => new URL(url).origin !== origin)).toEqual([]);
  expect(files.filter((file) => /\.(wasm|onnx)/.test(file)).sort()).toEqual([
    '/model/onnx/model_quantized.onnx',
    '/model/onnx/model_quantized.onnx_data',
    '/vendor/ort-wasm-simd-threaded.asyncify.wasm',
  ]);
});

test('says when a conversation is too long, and when a file is missing', async () => {
  const origin = await serve('base', 'tiny');
  expect((await (await visit(origin)).say('a'.repeat(1100))).status).toContain('longer than the model can read');
  rmSync(path('tiny/onnx/model_quantized.onnx_data'));
  expect((await visit(origin)).status).toMatch(/cannot be loaded.*model_quantized\.onnx_data/);
});

test('the server gives only the files that the page needs, and only under its own name', async () => {
  const origin = await serve('base', 'served');
  cpSync(path('recipe.json'), path('served/private.json'));
  const statusOf = (target, headers) =>
    new Promise((resolve) =>
      get(origin, { path: target, headers }, (response) => resolve(response.resume().statusCode)),
    );
  expect(await statusOf('/model/config.json')).toBe(200);
  for (const target of ['/model/private.json', '/model/../recipe.json', '/serve.js'])
    expect(await statusOf(target)).toBe(404);
  expect(await statusOf('/model/config.json', { host: 'other.test' })).toBe(403);
});
