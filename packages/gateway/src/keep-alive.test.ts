import { expect, it, vi } from 'vitest';
import { serve, tinyFormat } from './testing/serve.ts';

const format = await tinyFormat('chatml');
const ASK = { model: 'm', max_tokens: 200, messages: [{ role: 'user', content: 'Hi' }] };
const BODIES = { 'chat/completions': ASK, messages: ASK, responses: { input: 'Hi' }, completions: { prompt: 'Hi' } };
const limits = { keepAliveMs: 10, running: 1 };
const post = ({ url }, route, stream) =>
  fetch(`${url}/v1/${route}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...BODIES[route], stream }),
  });

it.for(Object.keys(BODIES))('a stream of /v1/%s has its headers before the first token', async (route) => {
  const { gateway, sampler } = await serve(format, [{ content: 'Yes.' }], { limits: { keepAliveMs: 1e9 } });
  sampler.pause();
  expect((await post(gateway, route, true)).headers.get('content-type')).toBe('text/event-stream');
});

it('keeps writing to calls that sample and to calls that wait, streamed or not', async () => {
  const { gateway, sampler } = await serve(format, [{ content: 'Yes.' }], { limits });
  sampler.pause();
  const hear = async (route, stream) => {
    const reader = (await post(gateway, route, stream)).body.getReader();
    for (let count = 0; count < 4; count++) expect((await reader.read()).done).toBe(false);
  };
  await Promise.all(Object.keys(BODIES).flatMap((route) => [hear(route, true), hear(route, false)]));
});

it('is read by the official clients as if it had been silent', async () => {
  const afterToken = () => new Promise((resolve) => setTimeout(resolve, 8));
  const { openai, anthropic } = await serve(format, [{ content: 'Yes.' }], { limits, afterToken });
  const chat = ({ choices }) => choices[0].message.content;
  const message = ({ content }) => content[0].text;
  const response = ({ output }) => message(output[0]);
  const texts = await Promise.all([
    openai.chat.completions.create(ASK).then(chat),
    openai.chat.completions.stream(ASK).finalChatCompletion().then(chat),
    openai.responses.create({ input: 'Hi' }).then(response),
    openai.responses.stream({ input: 'Hi' }).finalResponse().then(response),
    anthropic.messages.create(ASK).then(message),
    anthropic.messages.stream(ASK).finalMessage().then(message),
  ]);
  expect(texts).toEqual(Array(6).fill('Yes.'));
});

it('still gives a status to a waiting call whose prompt does not fit', async () => {
  const { openai, sampler } = await serve(format, [{ content: 'Yes.' }], { limits, contextLength: 100 });
  sampler.pause();
  openai.chat.completions.create(ASK).catch(() => {});
  await vi.waitUntil(() => sampler.requests.length === 1, { timeout: 30_000 });
  const waiting = openai.chat.completions.create({ messages: [{ role: 'user', content: 'x'.repeat(100) }] });
  await expect(waiting).rejects.toMatchObject({ status: 400, code: 'context_length_exceeded' });
});

it('does not let a failure after the headers pass for an answer', async () => {
  const afterToken = () => Promise.reject(new Error('the engine died'));
  const { openai, sampler } = await serve(format, [{ content: 'Yes.' }], { limits, afterToken });
  sampler.pause();
  const call = openai.chat.completions.create(ASK);
  expect((await call.asResponse()).status).toBe(200);
  sampler.resume();
  await expect(call).rejects.toThrow();
});
