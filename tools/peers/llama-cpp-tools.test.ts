/** Each chat format in the real llama.cpp and Ollama: the prompts that they write, and the calls that they read back. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat, portableChat, saveChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, EFFORTS, InputError, pick } from '@temperkit/core';
import { writeGguf, writeRandomModel } from '@temperkit/engine';
import { expect, test } from 'vitest';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { TOKENS, writeConvention } from '../../packages/chat/fixtures/conventions.ts';
import { writeFolders } from '../templates/folders.ts';
import { CHATS, rewriteTensors, serve, user, withOllama, workspace } from './llama-cpp.ts';

const toolOf = (name, properties, required) => ({
  type: 'function',
  function: { name, description: 'Says "é" if a < b.', parameters: { type: 'object', properties, required } },
});
const [number, string] = [{ type: 'number' }, { type: 'string', description: "It's a word" }];
const TOOLS = [
  toolOf('add', { b: number, a: number, unit: { type: 'string', enum: ['m', 'km'] } }, ['b', 'a']),
  toolOf('look_up', { word: string, exact: { type: 'boolean' }, tags: { type: 'array', items: { type: 'string' } } }, ['word']),
];
const ARGUMENTS = { add: { b: 2.5, a: 1 }, look_up: { word: 'é <b> "c"', exact: true, tags: ["it's"] } };
const call = (name) => ({ id: `call_${name}`, type: 'function', function: { name, arguments: JSON.stringify(ARGUMENTS[name]) } });
const result = (name) => ({ role: 'tool', tool_call_id: `call_${name}`, content: `"result" of ${name}\n` });
const reply = (content, calls = [], thinking) => ({
  ...{ role: 'assistant', content, reasoning_content: thinking },
  ...(calls.length > 0 && { tool_calls: calls.map(call) }),
});
const SYSTEM = { role: 'system', content: 'Be exact.' };
const LOOPS = [
  [user('Add.'), reply('', ['add']), result('add')],
  [SYSTEM, user('Add.'), reply('', ['add'], 'First.'), result('add'), reply('Now.', ['look_up']), result('look_up')],
  [SYSTEM, user('Add.'), reply('Adding.', ['add', 'look_up'], 'Two calls.'), result('look_up'), result('add'), user('Thanks.')],
];
const THOUGHT = [user('Hi\n'), reply('Hello', [], 'Greet.'), user('Again')];

const ollama = await withOllama();
const published = writeFolders(workspace.path('published'));
const copyOf = (name) => (folder) => cpSync(workspace.path('published', name), folder, { recursive: true });
/** Each writes a tokenizer's files, and may return options for the format. */
const FORMATS = {
  ...Object.fromEntries(Object.keys(published).map((name) => [name, copyOf(name)])),
  ...Object.fromEntries(Object.keys(TOKENS).map((name) => [`small-${name}`, async (to) => void (await writeConvention(to, name))])),
  taught: async (folder) => void (await writeTinyTokenizer(folder)),
  short: async (folder) => (await writeTinyTokenizer(folder)) && { toolDeclaration: 'short' },
  xtml: async (folder) => (await writeTinyTokenizer(folder)) && { template: 'xtml' },
};
const STUDENTS = /^(small-.*|taught|short|xtml|SmolLM.*|qwen3|gemma3|llama3_1)$/;
const NOT_IN_OLLAMA = /^(xtml|qwen3_coder.*)$/;

/** Cuts a reply into pieces of a few characters, of which none repeats. An added token is a piece when it first occurs. */
function piecesOf(format, tokens, added, prompt) {
  const pieces = [];
  let [pending, sent] = ['', ''];
  for (const [index, token] of tokens.entries()) {
    const text = format.tokenizer.decode([format.stopTokens[0], ...tokens.slice(0, index + 1)]);
    if (text.endsWith('\uFFFD')) continue;
    const next = text.slice(sent.length || format.tokenizer.decode([format.stopTokens[0]]).length);
    sent = text;
    if (pending && added.has(token) && !pieces.includes(next)) pieces.push(pieces.pop() + pending, next);
    else if ((pending += next).length < 4 || pieces.includes(pending) || prompt.endsWith(pending)) continue;
    else pieces.push(pending);
    pending = '';
  }
  return pieces.with(-1, pieces.at(-1) + pending);
}

/** Exports a model that answers any prompt with `message`: each piece of it is a token, and leads to the next. */
async function exportParrot(name, base, message) {
  const [format, chat] = [await loadChatFormat(base), await portableChat(base)];
  const file = join(base, 'tokenizer.json');
  const original = readFileSync(file, 'utf8');
  const tokenizer = JSON.parse(original);
  const [history, options] = [[user('Add.')], { tools: TOOLS }];
  const tokens = format.reply(history, message, options);
  const added = new Map(tokenizer.added_tokens.map(({ id, content }) => [id, content]));
  const ids = new Map([...Object.entries(tokenizer.model.vocab), ...[...added].map((pair) => pair.toReversed())]);
  let vocabularySize = format.tokenizer.vocabularySize;
  const prompt = format.tokenizer.decode(format.prompt(history, options).tokens);
  const chain = piecesOf(format, tokens.slice(0, -1), added, prompt).map((content) => {
    if (ids.has(content)) return ids.get(content);
    tokenizer.added_tokens.push({ id: vocabularySize, content, special: false });
    return vocabularySize++;
  });
  chain.push(tokens.at(-1));
  const width = 16 * Math.ceil((chain.length + 1) / 16);
  const shape = { intermediate_size: 8, max_position_embeddings: 8192, tie_word_embeddings: false };
  const model = workspace.path(`${name}-model`);
  await writeRandomModel(model, { ...llamaConfig({ vocabularySize, width, layers: 1 }), ...shape, initializer_range: 1e-9 }, { seed: 0 });
  rewriteTensors(model, ({ name }, values) => {
    const place = (id) => chain.indexOf(id);
    if (name.includes('embed')) for (let id = 0; id < vocabularySize; id++) values[id * width + place(id) + 1] = 1;
    if (name.includes('lm_head')) for (const id of chain) values[id * width + place(id)] = 10;
    return values;
  });
  const write = (folder, text) => {
    writeFileSync(join(model, 'tokenizer.json'), text);
    writeGguf({ model, directory: workspace.path(folder), ...chat, beside: { Modelfile: `FROM ./model.gguf\n${chat.modelfile}` } });
  };
  write(name, original);
  write(`${name}-parrot`, JSON.stringify(tokenizer));
  return { format, said: format.parse(format.prompt(history, options).tokens, tokens, options).message };
}

const forOllama = (messages) =>
  messages.map(({ reasoning_content: thinking, tool_calls: calls, ...message }) => ({
    ...{ ...message, thinking },
    tool_calls: calls?.map(({ id, function: { name, arguments: text } }) => ({ id, function: { name, arguments: JSON.parse(text) } })),
  }));
const fromOllama = ({ thinking, tool_calls: calls, ...message }) => ({
  ...{ ...message, reasoning_content: thinking },
  tool_calls: calls?.map(({ id, function: call }) => ({ id, function: { ...call, arguments: JSON.stringify(call.arguments) } })),
});
const answered = (message) => [
  ...[user('Add.'), message],
  ...message.tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'Done' })),
];
const outline = (calls = []) =>
  calls.map(({ function: { name, arguments: given } }) => [name, typeof given === 'string' ? JSON.parse(given) : given]);

test.each(Object.keys(FORMATS))('%s', async (template) => {
  const name = `m-${template.toLowerCase()}`;
  const base = workspace.path(`${name}-format`);
  const efforts = STUDENTS.test(template) ? EFFORTS : [];
  await saveChatFormat(base, base, { ...(await FORMATS[template](base)), efforts });
  const calls = /llama3_|small-llama/.test(template) ? ['look_up'] : ['add', 'look_up'];
  const { format, said } = await exportParrot(name, base, reply('Adding.', calls, 'Two calls.'));
  const [llamaCpp, parrot] = await Promise.all([serve(name, 8192), serve(`${name}-parrot`, 8192)]);
  const options = { temperature: 0, num_thread: 1, num_ctx: 8192, num_predict: 200 };
  const inOllama = { model: ollama.create(`${name}-parrot`), options, stream: false };
  const hasTools = !NOT_IN_OLLAMA.test(template);

  const programs = {
    'llama.cpp': {
      render: async (messages, tools, reasoning_effort) =>
        (await llamaCpp('/apply-template', { messages, tools, chat_template_kwargs: { reasoning_effort } })).prompt,
      answer: async (messages, tools) =>
        (await parrot('/v1/chat/completions', { messages, tools, temperature: 0, max_tokens: 200 })).choices[0].message,
    },
    Ollama: {
      async render(messages, tools, think = false) {
        const request = { ...inOllama, messages: forOllama(messages), tools, think, _debug_render_only: true };
        return (await ollama.ask('/api/chat', request))._debug_info.rendered_template;
      },
      answer: async (messages, tools) => fromOllama((await ollama.ask('/api/chat', { ...inOllama, messages, tools })).message),
    },
  };
  const { decode } = format.tokenizer;
  const problems = [];
  const note = (what, a, b) => {
    if (a === b) return;
    let i = 0; while (a[i] === b[i]) i++;
    problems.push(`${what}: got ${JSON.stringify(a.slice(Math.max(0, i - 25), i + 50))} want ${JSON.stringify(b.slice(Math.max(0, i - 25), i + 50))}`);
  };
  for (const [program, { render, answer }] of Object.entries(programs)) {
    const canCall = hasTools || program !== 'Ollama';
    async function expectPrompt(messages, tools, effort, given = messages) {
      const content = await render(given, tools, effort).catch((e) => e.message);
      const { tokens } = await llamaCpp('/tokenize', { content, add_special: true });
      const trained = format.prompt(messages, { tools, effort }).tokens;
      // In training, an effort's sentence is tokenised alone.
      const shown = (ids) => (effort ? decode(ids) : ids.map((id) => decode([id])).join('|') + ids);
      note(`${program} ${given === messages ? '' : 'ROUND'} ${effort ? 'effort' : ''}`, shown(tokens), shown(trained));
    }
    for (const effort of [undefined, ...efforts]) {
      for (const messages of [...CHATS, THOUGHT]) await expectPrompt(messages, undefined, effort);
      if (canCall) for (const messages of [...CHATS, ...LOOPS]) await expectPrompt(messages, TOOLS, effort);
    }
    if (!canCall) {
      await expect(answer(CHATS[0], TOOLS)).rejects.toThrow('does not support tools');
      continue;
    }
    const found = await answer([user('Add.')], TOOLS).catch((e) => ({ e: e.message.slice(0, 300) }));
    try { expect(outline(found.tool_calls)).toEqual(outline(said.tool_calls)); } catch { problems.push(`${program} READ ${JSON.stringify(found).slice(0, 600)}`); continue; }
    await expectPrompt(answered(said), TOOLS, undefined, answered(found));
  }
  console.log([...new Set(problems)].slice(0, 9).map((p) => `P ${template} ${p}`).join('\n') || `P ${template} ok`);
});
