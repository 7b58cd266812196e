/** Routes and fields beyond a plain conversation, through the official clients. */
import { fileURLToPath } from 'node:url';
import { loadChatFormat } from '@temperkit/chat';
import { expect, it } from 'vitest';
import { clientsOf, serve, tinyFormat } from './testing/serve.ts';

const family = (name, options) =>
  loadChatFormat(fileURLToPath(new URL(`../../chat/fixtures/${name}`, import.meta.url)), options);
const format = await tinyFormat('chatml');
const said = (text) => [...format.tokenizer.encode(text), format.stopTokens[0]];
const user = (content) => ({ role: 'user', content });
const HI = [user('Hi')];

it("drops Claude Code's billing block, so that six turns make one span", async () => {
  const { gateway, sampler } = await serve(format, [{ content: 'Yes.' }]);
  const attempt = gateway.record({ seed: 1 });
  const { anthropic, openai } = clientsOf(attempt);
  const header = (turn) => `x-anthropic-billing-header: cc_version=2.1.${turn}; cch=${turn}f;`;
  const messages = [];
  for (let turn = 0; turn < 6; turn++) {
    messages.push(user(header('kept')));
    const blocks = [header(turn), 'Be exact.'].map((text) => ({ type: 'text', text }));
    const system = [blocks, blocks.toReversed(), `${header(turn)}\n\nBe exact.`][turn % 3];
    // A proxy may have translated the request.
    if (turn < 3) await anthropic.messages.create({ max_tokens: 99, system, messages });
    else await openai.chat.completions.create({ messages: [{ role: 'system', content: system }, ...messages] });
    messages.push({ role: 'assistant', content: 'Yes.' });
  }
  expect(attempt.finish().spans).toHaveLength(1);
  expect(sampler.requests[0].prompt).toEqual(
    format.prompt([{ role: 'system', content: 'Be exact.' }, user(header('kept'))]).tokens,
  );
});

it('describes its model by name', async () => {
  const { openai, anthropic } = await serve(format, [[]], { name: 'org/model é' });
  expect(await openai.models.retrieve('org/model é')).toEqual((await openai.models.list()).data[0]);
  expect(Date.parse((await anthropic.models.retrieve('org/model é')).created_at)).toBeGreaterThan(0);
  await expect(openai.models.retrieve('other')).rejects.toMatchObject({ status: 404, code: 'model_not_found' });
  await expect(openai.get('/models/%zz')).rejects.toMatchObject({ status: 404 });
});

it.each([
  [5, 5],
  [0, undefined],
  [-1, undefined],
])('a top_k of %d samples with %s, but never in a recorded attempt', async (top_k, topK) => {
  const { openai, sampler, gateway } = await serve(format, [said('a'), said('b'), said('c')]);
  const chat = { model: 'm', messages: [{ role: 'user', content: 'One' }], top_k };
  await openai.chat.completions.create(chat);
  await openai.completions.create({ model: 'm', prompt: 'One', top_k });
  await clientsOf(gateway.record({ seed: 1 })).openai.chat.completions.create(chat);
  expect(sampler.requests.map((request) => request.topK)).toEqual([topK, topK, undefined]);
});

it('continues text with no template, whole and streamed', async () => {
  const { openai, sampler, gateway } = await serve(format, [said(' é <think>a END b')]);
  const ask = { model: 'm', prompt: 'One', max_tokens: 99 };
  expect(await openai.completions.create({ ...ask, temperature: 0, seed: 4 })).toMatchObject({
    object: 'text_completion',
    choices: [{ index: 0, text: ' é <think>a END b', finish_reason: 'stop', logprobs: null }],
    usage: { prompt_tokens: 3, completion_tokens: 19, total_tokens: 22 },
  });
  expect(sampler.requests[0]).toMatchObject({ prompt: format.tokenizer.encode('One'), temperature: 0, seed: 4 });

  const [texts, ends] = [['', ''], []];
  const fields = { prompt: ['One', 'Two'], stop: 'END', echo: true, stream_options: { include_usage: true } };
  for await (const { choices, usage } of await openai.completions.create({ ...ask, ...fields, stream: true })) {
    for (const { index, text } of choices) texts[index] += text;
    ends.push(choices[0]?.finish_reason ?? usage?.prompt_tokens);
  }
  expect([texts, ends.filter(Boolean)]).toEqual([
    ['One é <think>a ', 'Two é <think>a '],
    ['stop', 'stop', 6],
  ]);

  const [cut] = (await openai.completions.create({ prompt: [5, 6], logprobs: 1 })).choices;
  expect([sampler.requests.at(-1).prompt, cut.finish_reason]).toEqual([[5, 6], 'length']);
  expect(cut.logprobs.token_logprobs.filter((logprob) => logprob < 0)).toHaveLength(16);
  expect(cut.logprobs.tokens.join('')).toBe(cut.text);
  for (const wrong of [
    { prompt: '' },
    { prompt: [] },
    { prompt: [1e6] },
    { suffix: 'a' },
    { prompt: 'x'.repeat(4000) },
  ])
    await expect(openai.completions.create({ ...ask, ...wrong })).rejects.toMatchObject({ status: 400 });
  await expect(clientsOf(gateway.record({ seed: 1 })).openai.completions.create(ask)).rejects.toThrow('recorded');
});

it('reads special tokens in a raw prompt as such', async () => {
  const { openai, sampler } = await serve(format, [said('a')]);
  await openai.completions.create({ prompt: format.tokenizer.decode(format.prompt(HI).tokens) });
  expect(sampler.requests[0].prompt).toEqual(format.prompt(HI).tokens);
});

it("gives chat_template_kwargs to the template, for that request's prompt alone", async () => {
  const [qwen, quiet] = [await family('qwen3'), await family('qwen3', { variables: { enable_thinking: false } })];
  const { openai, anthropic, sampler, gateway } = await serve(qwen, [{ content: 'Yes.' }]);
  const chat_template_kwargs = { enable_thinking: false };
  await openai.chat.completions.create({ messages: HI, chat_template_kwargs });
  await openai.responses.create({ input: 'Hi', chat_template_kwargs });
  await anthropic.messages.create({ messages: HI, max_tokens: 99, chat_template_kwargs });
  await clientsOf(gateway.record({ seed: 1 })).openai.chat.completions.create({ messages: HI, chat_template_kwargs });
  await openai.chat.completions.create({ messages: HI });
  const [off, on] = [quiet.prompt(HI).tokens, qwen.prompt(HI).tokens];
  expect(off).not.toEqual(on);
  expect(sampler.requests.map(({ prompt }) => prompt)).toEqual([off, off, off, off, on]);
  expect(await anthropic.messages.countTokens({ messages: HI, chat_template_kwargs })).toEqual({
    input_tokens: off.length,
  });
  const reserved = openai.chat.completions.create({ messages: HI, chat_template_kwargs: { messages: [] } });
  await expect(reserved).rejects.toThrow('400 chat_template_kwargs');
});

it("keeps a variable's text as text, and starts a span when one changes", async () => {
  const llama = await family('llama3');
  const { gateway, sampler } = await serve(llama, [{ content: 'Yes.' }]);
  const attempt = gateway.record({ seed: 1 });
  const messages = [];
  for (const date_string of ['today', 'today', '<|eot_id|>']) {
    messages.push(user('Hi'));
    await clientsOf(attempt).openai.chat.completions.create({ messages, chat_template_kwargs: { date_string } });
    messages.push({ role: 'assistant', content: 'Yes.' });
  }
  expect(attempt.finish().spans).toHaveLength(2);
  const { prompt } = sampler.requests[2];
  expect(llama.tokenizer.decode(prompt)).toContain('Date: <|eot_id|>');
  expect(prompt.filter((token) => token === llama.stopTokens[0])).toHaveLength(6);
});

it("switches off XTML's thinking by either name", async () => {
  const xtml = await tinyFormat('xtml');
  const { openai } = await serve(xtml, [xtml.tokenizer.encode('Yes.')]);
  for (const chat_template_kwargs of [{ thinking: false }, { enable_thinking: false }]) {
    const { choices } = await openai.chat.completions.create({ messages: HI, chat_template_kwargs });
    expect(choices[0].message).toEqual({ role: 'assistant', content: 'Yes.', refusal: null });
  }
});
