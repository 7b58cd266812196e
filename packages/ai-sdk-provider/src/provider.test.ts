/** The real AI SDK over the real engine, with a tiny untrained model. */

import { execFile } from 'node:child_process';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { saveChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { fromAiSdk } from '@temperkit/core/adapters';
import { writeRandomModel } from '@temperkit/engine';
import { imageFromBytes } from '@temperkit/images';
import { createProviderRegistry, generateText, jsonSchema, Output, streamText, tool } from 'ai';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { createTemperkit } from './index.ts';

const folder = await mkdtemp(join(tmpdir(), 'temperkit-provider-'));
const base = join(folder, 'base');
const { vocabularySize: vocab_size, stopToken: eos_token_id } = await writeTinyTokenizer(base);
const shape = { hidden_size: 32, intermediate_size: 64, num_hidden_layers: 1, num_attention_heads: 2 };
await writeRandomModel(
  base,
  { model_type: 'llama', ...shape, vocab_size, eos_token_id, initializer_range: 0.1 },
  { seed: 0 },
);

const temperkit = createTemperkit({ threads: 1 });
const model = temperkit(base);
afterAll(() => temperkit.close().then(() => rm(folder, { recursive: true })));

const textOf = async (model, seed = 1) => (await generateText({ model, prompt: 'Hi', seed, maxOutputTokens: 12 })).text;

async function writeRun(name, recipe = { model: {} }) {
  await cp(base, join(folder, name, 'model'), { recursive: true });
  await writeFile(join(folder, name, 'state.json'), '{}');
  await writeFile(join(folder, name, 'recipe.json'), JSON.stringify(recipe));
  return join(folder, name);
}

it('gives the same text for a seed, streamed or whole or through a registry, and another without', async () => {
  const text = await textOf(model);
  expect(await streamText({ model, prompt: 'Hi', seed: 1, maxOutputTokens: 12 }).text).toBe(text);
  expect(await textOf(createProviderRegistry({ temperkit }).languageModel(`temperkit:${base}`))).toBe(text);
  const unseeded = async () => (await generateText({ model, prompt: 'Hi', maxOutputTokens: 12 })).text;
  expect(new Set([text, await textOf(model, 2), await unseeded(), await unseeded()]).size).toBeGreaterThan(2);
});

it('decodes a model that was saved as greedy so, unless a call names a temperature', async () => {
  const marked = join(folder, 'greedy');
  await cp(base, marked, { recursive: true });
  await saveChatFormat(base, marked, { decodeGreedily: true });
  const at = async (model, temperature) =>
    (await generateText({ model, prompt: 'Hi', seed: 1, maxOutputTokens: 12, temperature })).text;
  expect(await at(model, 0)).not.toBe(await at(model, 1));
  expect([await textOf(temperkit(marked)), await at(temperkit(marked), 1)]).toEqual([
    await at(model, 0),
    await at(model, 1),
  ]);
});

it("takes a run's export, loads it once, and tries again after a failure", async () => {
  const [run, text] = [await writeRun('run'), await textOf(model)];
  await rm(join(run, 'model'), { recursive: true });
  await expect(textOf(temperkit(run))).rejects.toThrow('temperkit export RUN');
  await writeRun('run');
  await writeFile(join(run, 'model/tokenizer.json'), '{');
  await expect(textOf(temperkit(run))).rejects.toThrow('tokenizer.json');
  await writeRun('run');
  expect(await Promise.all([textOf(temperkit(run)), textOf(temperkit(run))])).toEqual([text, text]);
  await rm(join(run, 'model'), { recursive: true });
  expect(await textOf(temperkit(`${run}/`))).toBe(text);
});

it('declares tools as the run taught them, where its export does not say', async () => {
  const template = await readFile(new URL('../../chat/fixtures/conventions/markup.jinja', import.meta.url));
  const promptLength = async (name, toolCalls) => {
    const run = await writeRun(name, { model: { toolCalls }, rollouts: {} });
    await writeFile(join(run, 'model/chat_template.jinja'), template);
    const tools = { f: tool({ inputSchema: z.object({}) }) };
    return (await generateText({ model: temperkit(run), prompt: 'Hi', tools, maxOutputTokens: 1 })).usage.inputTokens;
  };
  const [native, hermes] = [await promptLength('native', 'native'), await promptLength('hermes', 'hermes')];
  expect([await promptLength('unnamed'), native === hermes]).toEqual([hermes, false]);
});

it('names what is wrong with a model or its settings', async () => {
  await expect(textOf(temperkit(join(folder, 'absent')))).rejects.toThrow('absent');
  expect(() => temperkit(base, { quantize: 'int3' })).toThrow('quantize');
  expect(() => temperkit(undefined)).toThrow('model');
  expect(() => temperkit.embeddingModel('any')).toThrow('language models only');
});

it("holds an untrained model to zod's schemas, which the SDK then checks", async () => {
  const short = z.string().max(3);
  const schema = z.object({
    pair: z.tuple([short, z.int().min(0).max(9)]),
    items: z.array(z.boolean()).max(2),
    shape: z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('a') }),
      z.object({ kind: z.enum(['b', 'c']), short }),
    ]),
    named: z.object({ oneOf: short.nullable() }).meta({ id: 'Named' }).describe('A definition.'),
    counts: z.record(z.string(), z.boolean()),
  });
  const outputOf = async (output, seed = 0) =>
    (await generateText({ model, prompt: 'Hi', output, seed, maxOutputTokens: 150 })).output;
  const objects = await Promise.all([0, 1, 2, 3].map((seed) => outputOf(Output.object({ schema }), seed)));
  expect(objects.map((object) => schema.safeParse(object).success)).toEqual([true, true, true, true]);
  expect(['yes', 'no']).toContain(await outputOf(Output.choice({ options: ['yes', 'no'] })));
  expect(await outputOf(Output.array({ element: z.boolean() }))).toBeInstanceOf(Array);
  expect(await outputOf(Output.json())).toBeTypeOf('object');

  await expect(outputOf(Output.object({ schema: z.object({ to: z.email() }) }))).rejects.toThrow('#/properties/to');
  const overlapping = {
    oneOf: ['a', 'a'].map((tag) => ({ type: 'object', properties: { k: { const: tag } }, required: ['k'] })),
  };
  await expect(outputOf(Output.object({ schema: jsonSchema(overlapping) }))).rejects.toThrow('"oneOf"');
});

it('makes an untrained model follow toolChoice', async () => {
  const inputSchema = z.object({ on: z.boolean() });
  const tools = { lamp: tool({ inputSchema }), fan: tool({ inputSchema }) };
  const callsAt = async (toolChoice) =>
    (await generateText({ model, prompt: 'Hi', tools, toolChoice, seed: 0, maxOutputTokens: 99 })).toolCalls;
  const input = { on: expect.any(Boolean) };
  expect(await callsAt({ type: 'tool', toolName: 'fan' })).toMatchObject([{ toolName: 'fan', input }]);
  expect(await callsAt('required')).toMatchObject([{ input }]);
  expect(await callsAt('none')).toEqual([]);
});

it('loads again after close', async () => {
  const own = createTemperkit({ threads: 1 });
  onTestFinished(own.close);
  const before = await textOf(own(base));
  await own.close();
  expect(await textOf(own(base))).toBe(before);
});

it('lets a script exit by itself, from its build', async () => {
  const script = `import { temperkit } from '@temperkit/ai-sdk-provider';
import { generateText } from 'ai';
const { text } = await generateText({ model: temperkit(process.argv[1]), prompt: 'Hi', seed: 1, maxOutputTokens: 12 });
console.log(JSON.stringify(text));`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script, base], {
    cwd: import.meta.dirname,
  });
  expect(JSON.parse(stdout)).toBe(await textOf(model));
});

it('shows a model the data of an image, from the user or from a tool, as fromAiSdk sends it too', async () => {
  const directory = fileURLToPath(new URL('../../engine/fixtures/idefics3', import.meta.url));
  const [wide, tall] = await Promise.all(['wide', 'tall'].map((name) => readFile(join(directory, `${name}.png`))));
  const settings = { model: temperkit(directory), seed: 1, maxOutputTokens: 20 };
  const ask = (data) =>
    generateText({
      ...settings,
      messages: [{ role: 'user', content: [{ type: 'file', mediaType: 'image/png', data }] }],
    });
  const [first, second] = [await ask(wide), await ask(tall)];
  expect(first.text).not.toBe(second.text);

  const asked = { role: 'user', content: '', images: [await imageFromBytes(wide)] };
  const complete = (messages) => fromAiSdk(settings.model).complete({ messages, seed: 1, maxTokens: 20 });
  expect((await complete([asked])).message.content).toBe(first.text);
  const called = {
    role: 'assistant',
    content: '',
    tool_calls: [{ id: 'c', function: { name: 'f', arguments: '{}' } }],
  };
  const tokensWith = async (images) =>
    (await complete([asked, called, { role: 'tool', tool_call_id: 'c', content: '', images }])).usage.inputTokens;
  expect((await tokensWith(asked.images)) - (await tokensWith([]))).toBe(7);
});
