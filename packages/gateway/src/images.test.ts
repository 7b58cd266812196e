import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { loadChatFormat } from '@temperkit/chat';
import { fromOpenAI } from '@temperkit/core/adapters';
import { imageFromFile, inlineImages } from '@temperkit/images';
import { expect, it, onTestFinished } from 'vitest';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const MODEL = fileURLToPath(new URL('../../engine/fixtures/idefics3', import.meta.url));
const FILE = `${MODEL}/wide.png`;
const format = await loadChatFormat(MODEL);
const onDisk = [
  { role: 'user', content: '', images: [await imageFromFile(FILE), await imageFromFile(`${MODEL}/tall.png`)] },
];
const [
  {
    images: [wide, tall],
  },
] = await inlineImages(onDisk);

const parts = {
  chat: (url) => ({ type: 'image_url', image_url: { url, detail: 'high' } }),
  responses: (url) => ({ type: 'input_image', image_url: url, detail: 'auto' }),
  messages: (url) => ({
    type: 'image',
    source: url.startsWith('data:')
      ? { type: 'base64', media_type: 'image/png', data: url.split(',')[1] }
      : { type: 'url', url },
  }),
};
const call = { id: 'c1', type: 'function', function: { name: 'look', arguments: '{}' } };

/** A question with an image in its middle, a call, and an image as the result, in each dialect's own client. */
const DIALECTS = {
  chat: ({ openai }, first, second) =>
    openai.chat.completions.create({
      messages: [
        { role: 'user', content: [{ type: 'text', text: 'In ' }, parts.chat(first), { type: 'text', text: '?' }] },
        { role: 'assistant', tool_calls: [call] },
        { role: 'tool', tool_call_id: 'c1', content: [parts.chat(second)] },
      ],
    }),
  responses: ({ openai }, first, second) =>
    openai.responses.create({
      input: [
        {
          role: 'user',
          content: [{ type: 'input_text', text: 'In ' }, parts.responses(first), { type: 'input_text', text: '?' }],
        },
        { type: 'function_call', call_id: 'c1', ...call.function },
        { type: 'function_call_output', call_id: 'c1', output: [parts.responses(second)] },
      ],
    }),
  messages: ({ anthropic }, first, second) =>
    anthropic.messages.create({
      model: 'm',
      max_tokens: 20,
      messages: [
        { role: 'user', content: [{ type: 'text', text: 'In ' }, parts.messages(first), { type: 'text', text: '?' }] },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name: 'look', input: {} }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: [parts.messages(second)] }] },
      ],
    }),
};
const MEANT = [
  { role: 'user', content: 'In ?', images: [{ ...wide, offset: 3 }] },
  { role: 'assistant', content: '', tool_calls: [call] },
  { role: 'tool', tool_call_id: 'c1', content: '', images: [tall] },
];
const { tokens: prompt, media } = format.prompt(MEANT);

it.each(Object.entries(DIALECTS))('%s takes images as data, and neither a path nor a URL', async (_, ask) => {
  const served = await serve(format, [{ content: 'ok' }]);
  await ask(served, wide.source, tall.source);
  expect(served.sampler.requests).toMatchObject([{ prompt, media }]);

  let fetched = 0;
  const other = createServer((_, response) => response.end(String(fetched++)));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  for (const address of [FILE, pathToFileURL(FILE).href, `http://127.0.0.1:${other.address().port}/a.png`]) {
    for (const pair of [
      [address, tall.source],
      [wide.source, address],
    ]) {
      await expect(ask(served, ...pair)).rejects.toMatchObject({
        status: 400,
        message: expect.stringContaining('reads no file and fetches no URL'),
      });
    }
  }
  await expect(ask(served, wide.source, tall.source.slice(0, 900))).rejects.toThrow(/400.*Image 2 is cut short/s);
  expect([fetched, served.sampler.requests.length]).toEqual([0, 1]);

  const few = await serve(format, [{ content: 'ok' }], { limits: { images: 1 } });
  await expect(ask(few, wide.source, tall.source)).rejects.toThrow('has 2 images, and may have 1');
  const text = await serve(await tinyFormat('chatml'), [{ content: 'ok' }], { name: 'tiny' });
  await expect(ask(text, wide.source, tall.source)).rejects.toThrow(/400.*tiny reads only text/s);
});

it("ignores an images field of a client's own, and records what fromOpenAI sends", async () => {
  const { gateway, openai, sampler } = await serve(format, [{ content: 'ok' }]);
  await openai.chat.completions.create({ messages: [{ ...onDisk[0], content: 'Hi' }] });
  expect(sampler.requests[0].media).toBeUndefined();

  const attempt = gateway.record({ seed: 0 });
  const model = fromOpenAI(clientsOf(attempt).openai, { model: 'm' });
  await expect(model.complete({ messages: onDisk })).rejects.toThrow('inlineImages');
  await model.complete({ messages: MEANT });
  expect(attempt.finish().spans).toMatchObject([{ media }]);
});
