import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat, saveChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, EFFORTS, mean, randomInt } from '@temperkit/core';
import { createRuntime, resolveModel, writeRandomModel } from '@temperkit/engine';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { TOKENS, writeConvention } from '../../packages/chat/fixtures/conventions.ts';
import { freePort } from '../../packages/cluster/src/testing/server.ts';
import { startPeer } from './server.ts';

const user = (content) => ({ role: 'user', content });
const CHATS = [
  [user('What is 12 × 345?')],
  [{ role: 'system', content: 'You are a "tutor" {{ of }} sums' }, user('Hi')],
  [user('Hi'), { role: 'assistant', content: 'Hello' }, user('Name a colour.')],
];

const TOOLS = ['add', 'look_up'].map((name) => ({
  type: 'function',
  function: {
    name,
    description: 'Says "é" if a < b.',
    parameters: { type: 'object', properties: { a: { type: 'number' }, b: { type: 'string' } }, required: ['a'] },
  },
}));
const call = (id, name, text) => ({ id, type: 'function', function: { name, arguments: text } });
const result = (id) => ({ role: 'tool', tool_call_id: id, content: `result of ${id}` });
const toolChats = (first, second) => [
  ...CHATS,
  [user('Add.'), { role: 'assistant', content: '', tool_calls: [call('x', 'add', first)] }, result('x')],
  [
    { role: 'system', content: 'Be exact.' },
    user('Add.'),
    {
      role: 'assistant',
      content: 'Adding.',
      reasoning_content: 'Two calls.',
      tool_calls: [call('x', 'add', first), call('y', 'look_up', second)],
    },
    result('y'),
    result('x'),
    user('Thanks.'),
  ],
];

const runtime = createRuntime();
const [workspace, smollm2] = await Promise.all([
  createWorkspace(),
  resolveModel('HuggingFaceTB/SmolLM2-135M-Instruct'),
]);
afterAll(() => Promise.all([runtime.close(), workspace.remove()]));

const poster = (url) => async (path, body) => {
  const response = await fetch(url + path, {
    method: 'POST',
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  expect(response.status, await response.clone().text()).toBe(200);
  return response.json();
};

async function serve(folder) {
  const port = await freePort();
  const [url, file] = [`http://127.0.0.1:${port}`, workspace.path(folder, 'model.gguf')];
  const flags = `--host 127.0.0.1 --port ${port} --offline --jinja -c 1024 -np 1 -t 1 -fa off -ctk f32 -ctv f32`;
  const server = await startPeer(['llama-server', '-m', file, ...flags.split(' ')], `${url}/health`, {});
  onTestFinished(server.stop);
  return poster(url);
}

/** After each of a text's last prefixes, how far llama.cpp is from the engine on its three likeliest tokens. */
async function gapsOf(ask, base, tokens) {
  const model = await runtime.open({ base });
  const gaps = [];
  for (let length = tokens.length - 16; length < tokens.length; length++) {
    const prompt = tokens.slice(0, length);
    // It reports nothing for a token that is part of a character, so it is made to write a letter.
    const reply = await ask('/completion', { prompt, n_predict: 1, n_probs: 3, grammar: 'root ::= [a-z]+' });
    for (const { id, logprob } of reply.completion_probabilities[0].top_logprobs) {
      gaps.push(Math.abs(logprob - (await model.score({ tokens: [...prompt, id], positions: [length] }))[0]));
    }
  }
  await model.close();
  return gaps;
}

async function tinyModel(name, settings) {
  const base = workspace.path(name);
  const { vocabularySize, stopToken } = await writeTinyTokenizer(base);
  const config = {
    ...llamaConfig({ vocabularySize: vocabularySize + 5, width: 64, layers: 2 }),
    eos_token_id: stopToken,
  };
  await writeRandomModel(base, { ...config, initializer_range: 0.15, ...settings }, { seed: 0 });
  return base;
}

const original = { factor: 4, original_max_position_embeddings: 32 };
const MIXTURE = { num_experts: 4, num_experts_per_tok: 2, moe_intermediate_size: 32, norm_topk_prob: true };
const FAMILIES = {
  'llama-biased': { attention_bias: true, mlp_bias: true, rope_scaling: { rope_type: 'linear', factor: 2.5 } },
  llama3: { rope_scaling: { rope_type: 'llama3', low_freq_factor: 1, high_freq_factor: 3, ...original } },
  qwen2: { model_type: 'qwen2', tie_word_embeddings: false, rope_scaling: { rope_type: 'yarn', ...original } },
  qwen3: { model_type: 'qwen3', head_dim: 32 },
  'qwen3-moe': { model_type: 'qwen3_moe', head_dim: 16, ...MIXTURE },
};

describe('llama.cpp', () => {
  const random = createRandom(0);
  const prompt = Array.from({ length: 80 }, () => randomInt(random, 32, 126));

  test.each([...Object.keys(FAMILIES), 'mxfp4'])('agrees with the engine on a tiny %s', async (name) => {
    let base = await tinyModel(name, FAMILIES[name] ?? FAMILIES['qwen3-moe']);
    if (name === 'mxfp4') base = (await workspace.json('quantize --model mxfp4 --out packed')).directory;
    await workspace.json(`export ${base} --format gguf --out ${name}-gguf`);
    const ask = await serve(`${name}-gguf`);
    const gaps = await gapsOf(ask, base, prompt);
    console.log(name, { n: gaps.length, mean: mean(gaps), max: Math.max(...gaps) });
    // llama.cpp rounds the inputs of an MXFP4 product to 8 bits.
    expect(gaps).not.toEqual([]);
    expect(mean(gaps)).toBeLessThan(name === 'mxfp4' ? 0.05 : 0.01);
  });

  async function meanGapOnChats(folder) {
    const [ask, format] = [await serve(folder), await loadChatFormat(smollm2)];
    const gaps = [];
    for (const messages of CHATS) gaps.push(...(await gapsOf(ask, smollm2, format.prompt(messages).tokens)));
    console.log(folder, { n: gaps.length, mean: mean(gaps), max: Math.max(...gaps) });
    return mean(gaps);
  }

  test('agrees on SmolLM2: the ids of prompts at each effort, and log-probabilities', async () => {
    await workspace.json(`export ${smollm2} --format gguf --out f16`);
    const [ask, format] = [await serve('f16'), await loadChatFormat(smollm2)];
    for (const messages of CHATS) {
      for (const effort of [undefined, ...EFFORTS]) {
        const { prompt: content } = await ask('/apply-template', {
          messages,
          chat_template_kwargs: { reasoning_effort: effort },
        });
        const { tokens } = await ask('/tokenize', { content, add_special: true });
        expect(tokens, content).toEqual(format.prompt(messages, { effort }).tokens);
      }
    }
    expect(await meanGapOnChats('f16')).toBeLessThan(0.01);
  });

  test.each(['plain', 'xtml'])(
    'writes tools, calls and results as they are trained, under a %s template',
    async (name) => {
      const base = await tinyModel(`tools-${name}`, {});
      if (name === 'xtml') await saveChatFormat(base, base, { template: 'xtml' });
      await workspace.json(`export ${base} --format gguf --out tools-${name}-gguf`);
      const [ask, format] = [await serve(`tools-${name}-gguf`), await loadChatFormat(base)];
      const chats = [...toolChats('{"a":1}', '{"a":2.5,"b":"é"}'), ...toolChats('{"a": 1}', '{"a": 2.5, "b": "é"}')];
      for (const messages of chats) {
        for (const effort of [undefined, 'low']) {
          const request = { messages, tools: TOOLS, chat_template_kwargs: { reasoning_effort: effort } };
          const { prompt: content } = await ask('/apply-template', request);
          const { tokens } = format.prompt(messages, { tools: TOOLS, effort });
          expect((await ask('/tokenize', { content, add_special: true })).tokens, content).toEqual(tokens);
        }
      }
    },
  );

  test.each(Object.keys(TOKENS))('writes them as they are trained, in the convention %s', async (name) => {
    const base = await writeConvention(await tinyModel(`calls-${name}`, {}), name);
    await workspace.json(`export ${base} --format gguf --out calls-${name}-gguf`);
    const [ask, format] = [await serve(`calls-${name}-gguf`), await loadChatFormat(base)];
    for (const messages of toolChats('{"a":1}', '{"a": 2.5, "b": "é"}')) {
      const { prompt } = await ask('/apply-template', {
        messages,
        tools: TOOLS,
        chat_template_kwargs: { reasoning_effort: 'low' },
      });
      expect(prompt).toBe(format.tokenizer.decode(format.prompt(messages, { tools: TOOLS, effort: 'low' }).tokens));
    }
  });

  test('gets back as a call what a model was trained to call, with default settings', async () => {
    const [messages, tools] = [[user('Add.')], TOOLS.slice(0, 1)];
    const reply = { role: 'assistant', content: '', tool_calls: [call('x', 'add', '{"a": 7}')] };
    writeFileSync(workspace.path('calls.jsonl'), JSON.stringify({ messages: [...messages, reply], tools }));
    const sft = { data: 'calls.jsonl', epochs: 120, batchSize: 1, learningRate: 1e-2 };
    writeFileSync(workspace.path('calls.json'), JSON.stringify({ model: './base', runtime: { threads: 1 }, sft }));
    await workspace.json('run calls.json --out calls');
    await workspace.json('export calls --format gguf --out calls-gguf');
    const ask = await serve('calls-gguf');
    const { choices } = await ask('/v1/chat/completions', { messages, tools, temperature: 0, max_tokens: 100 });
    expect(choices[0]).toMatchObject({
      finish_reason: 'tool_calls',
      message: { content: '', tool_calls: [{ function: { name: 'add', arguments: '{"a": 7}' } }] },
    });
  });

  test('loses as much to our Q8_0 as to its own', async () => {
    await workspace.json(`export ${smollm2} --format gguf --dtype Q8_0 --out ours`);
    await workspace.json(`export ${smollm2} --format gguf --out wide`);
    mkdirSync(workspace.path('theirs'));
    execFileSync('llama-quantize', ['wide/model.gguf', 'theirs/model.gguf', 'Q8_0'], {
      cwd: workspace.path(),
      stdio: 'pipe',
    });
    expect(await meanGapOnChats('ours')).toBeLessThan(1.2 * (await meanGapOnChats('theirs')));
  });
});

describe('Ollama', () => {
  let [server, env, ask] = [];
  beforeAll(async () => {
    const host = `127.0.0.1:${await freePort()}`;
    env = { PATH: process.env.PATH, HOME: workspace.path(), OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1' };
    server = await startPeer(['ollama', 'serve'], `http://${host}/api/version`, { env });
    ask = poster(`http://${host}`);
  });
  afterAll(() => server?.stop());

  async function create(name, base) {
    await workspace.json(`export ${base} --format gguf --dtype q8_0 --out ${name}`);
    execFileSync('ollama', ['create', name], { cwd: workspace.path(name), env, stdio: 'pipe' });
  }

  test.each(['smollm2', 'xtml'])("writes %s's prompts at each effort as we do", async (name) => {
    const base = await tinyModel(`${name}-student`, {});
    const { chat_template: template } = JSON.parse(readFileSync(join(smollm2, 'tokenizer_config.json'), 'utf8'));
    await saveChatFormat(base, base, { template: name === 'xtml' ? name : template, efforts: EFFORTS });
    await create(name, base);
    const format = await loadChatFormat(base);
    const thought = { role: 'assistant', content: 'Hello', reasoning_content: 'Greet.' };
    for (const chat of [...CHATS, [user('Hi'), thought, user('Again')]]) {
      const messages = chat.map(({ reasoning_content: thinking, ...message }) => ({ ...message, thinking }));
      for (const effort of [undefined, ...EFFORTS]) {
        const { _debug_info: info } = await ask('/api/chat', {
          model: name,
          messages,
          think: effort ?? false,
          stream: false,
          _debug_render_only: true,
        });
        expect(info.rendered_template).toBe(format.tokenizer.decode(format.prompt(chat, { effort }).tokens));
      }
    }
  });

  test('states no effort to a model that was trained on none', async () => {
    const base = await tinyModel('untrained', {});
    await create('effortless', base);
    const format = await loadChatFormat(base);
    for (const messages of CHATS) {
      for (const think of [undefined, 'low']) {
        const request = { model: 'effortless', messages, think, stream: false, _debug_render_only: true };
        const { _debug_info: info } = await ask('/api/chat', request);
        expect(info.rendered_template).toBe(format.tokenizer.decode(format.prompt(messages).tokens));
      }
    }
  });

  test('answers with SmolLM2, and stops', async () => {
    await create('answers', smollm2);
    const messages = [user('What is the capital of France?')];
    const options = { temperature: 0, num_predict: 100, num_thread: 1 };
    const reply = await ask('/api/chat', { model: 'answers', messages, think: 'low', stream: false, options });
    expect(reply).toMatchObject({ done_reason: 'stop', message: { content: expect.stringContaining('Paris') } });
  });
});
