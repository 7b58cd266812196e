/** Each chat format in the real llama.cpp and Ollama: the prompts that they write, and the calls that they read back. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadChatFormat, portableChat, saveChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, EFFORTS, pick } from '@temperkit/core';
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
  toolOf('look_up', { word: string, exact: { type: 'boolean' }, tags: { type: 'array', items: { type: 'string' } } }, [
    'word',
  ]),
];
const ARGUMENTS = { add: { b: 2.5, a: 1 }, look_up: { word: 'é <b> "c"', exact: true, tags: ["it's"] } };
const call = (name) => ({
  id: `call_${name}`,
  type: 'function',
  function: { name, arguments: JSON.stringify(ARGUMENTS[name]) },
});
const result = (name) => ({ role: 'tool', tool_call_id: `call_${name}`, content: `"result" of ${name}\n` });
const reply = (content, calls = [], thinking) => ({
  ...{ role: 'assistant', content, reasoning_content: thinking },
  ...(calls.length > 0 && { tool_calls: calls.map(call) }),
});
const SYSTEM = { role: 'system', content: 'Be exact.' };
const LOOPS = [
  [user('Add.'), reply('', ['add']), result('add')],
  [SYSTEM, user('Add.'), reply('', ['add'], 'First.'), result('add'), reply('Now.', ['look_up']), result('look_up')],
  [
    SYSTEM,
    user('Add.'),
    reply('Adding.', ['add', 'look_up'], 'Two calls.'),
    result('look_up'),
    result('add'),
    user('Thanks.'),
  ],
];
const THOUGHT = [user('Hi\n'), reply('Hello', [], 'Greet.'), user('Again')];

const ollama = await withOllama();
const published = writeFolders(workspace.path('published'));
const copyOf = (name) => (folder) => cpSync(workspace.path('published', name), folder, { recursive: true });
/** Each writes a tokenizer's files, and may return options for the format. */
const FORMATS = {
  ...Object.fromEntries(Object.keys(published).map((name) => [name, copyOf(name)])),
  ...Object.fromEntries(
    Object.keys(TOKENS).map((name) => [`small-${name}`, async (to) => void (await writeConvention(to, name))]),
  ),
  taught: async (folder) => void (await writeTinyTokenizer(folder)),
  short: async (folder) => (await writeTinyTokenizer(folder)) && { toolDeclaration: 'short' },
  xtml: async (folder) => (await writeTinyTokenizer(folder)) && { template: 'xtml' },
};
const STUDENTS = /^(small-.*|taught|short|xtml|SmolLM.*|qwen3|gemma3|llama3_1)$/;
/** These write no text beside a call, or only one call. */
const ONE_CALL = /^(llama3_.*|small-llama|small-mistral-list|mistral-common-v3.*)$/;
/** These write `True`, and strings as Python does, which llama.cpp does not read right. */
const PLAIN_VALUES = /^(lfm2.*|small-python.*|qwen3_coder(_v2)?|qwen3_5.*)$/;
const NOT_IN_OLLAMA = /^(xtml|qwen3_coder.*)$/;
/** llama.cpp cannot read their calls, and says so. */
const UNREAD = /^(xtml|small-python.*|small-mistral-with-ids|mistral-common-v11)$/;

/** Cuts a reply into pieces of a few characters, of which none repeats. An added token is a piece when it first occurs. */
function piecesOf(format, tokens, added, prompt) {
  const pieces = [];
  let [pending, sent] = ['', ''];
  for (const [index, token] of tokens.entries()) {
    const text = format.tokenizer.decode([format.stopTokens[0], ...tokens.slice(0, index + 1)]);
    if (text.endsWith('\uFFFD')) continue;
    const next = text.slice(sent.length || format.tokenizer.decode([format.stopTokens[0]]).length);
    sent = text;
    const isNew = (piece) => !pieces.includes(piece) && !prompt.endsWith(piece);
    if (pending && added.has(token) && isNew(next) && isNew(pieces.at(-1) + pending))
      pieces.push(pieces.pop() + pending, next);
    else if ((pending + next).length >= 4 && isNew(pending + next)) pieces.push(pending + next);
    else {
      pending += next;
      continue;
    }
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
  await writeRandomModel(
    model,
    { ...llamaConfig({ vocabularySize, width, layers: 1 }), ...shape, initializer_range: 1e-9 },
    { seed: 0 },
  );
  rewriteTensors(model, ({ name }, values) => {
    const place = (id) => chain.indexOf(id);
    if (name.includes('embed')) for (let id = 0; id < vocabularySize; id++) values[id * width + place(id) + 1] = 1;
    if (name.includes('lm_head')) for (const id of chain) values[id * width + place(id)] = 10;
    return values;
  });
  const write = (folder, text) => {
    writeFileSync(join(model, 'tokenizer.json'), text);
    writeGguf({
      model,
      directory: workspace.path(folder),
      ...chat,
      beside: { Modelfile: `FROM ./model.gguf\n${chat.modelfile}` },
    });
  };
  write(name, original);
  write(`${name}-parrot`, JSON.stringify(tokenizer));
  return { format, said: format.parse(format.prompt(history, options).tokens, tokens, options).message };
}

const forOllama = (messages) =>
  messages.map(({ reasoning_content: thinking, tool_calls: calls, ...message }) => ({
    ...{ ...message, thinking },
    tool_calls: calls?.map(({ id, function: { name, arguments: text } }) => ({
      id,
      function: { name, arguments: JSON.parse(text) },
    })),
  }));
const fromOllama = ({ thinking, tool_calls: calls, ...message }) => ({
  ...{ ...message, reasoning_content: thinking },
  tool_calls: calls?.map(({ id, function: call }) => ({
    id,
    function: { ...call, arguments: JSON.stringify(call.arguments) },
  })),
});
const answered = (message) => [
  ...[user('Add.'), message],
  ...message.tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'Done' })),
];
const outline = (calls = []) =>
  calls.map(({ function: { name, arguments: given } }) => [
    name,
    typeof given === 'string' ? JSON.parse(given) : given,
  ]);

/** A conversation of any turns that an agent may take. */
function randomChat(random) {
  const say = () => pick(['Yes', 'Yes.', 'Two\nlines', 'é & "more"'], random);
  const think = () => (random() < 0.5 ? say() : undefined);
  const messages = [...pick([[], [{ role: 'system', content: say() }]], random), user(say())];
  for (let turn = 0; turn < 4; turn++) {
    const calls = pick([[], ['add'], ['look_up', 'add']], random);
    messages.push(reply(calls.length > 0 ? pick(['', say()], random) : say(), calls, think()), ...calls.map(result));
    if (calls.length === 0 || random() < 0.2) messages.push(user(say()));
  }
  return messages;
}

/** For each program, the prompt that it writes, and what it reads from the parrot. `stop` ends that before its calls. */
function programsOf(llamaCpp, parrot, model) {
  const chat = ({ messages, stop, ...rest }) => {
    const options = { temperature: 0, num_thread: 1, num_ctx: 8192, num_predict: 200, stop };
    return ollama.ask('/api/chat', { model, messages: forOllama(messages), options, stream: false, ...rest });
  };
  return {
    'llama.cpp': {
      render: async ({ effort, ...request }) =>
        (await llamaCpp('/apply-template', { ...request, chat_template_kwargs: { reasoning_effort: effort } })).prompt,
      answer: async (request) =>
        (await parrot('/v1/chat/completions', { ...request, temperature: 0, max_tokens: 200 })).choices[0].message,
    },
    Ollama: {
      render: async ({ effort = false, ...request }) =>
        (await chat({ ...request, think: effort, _debug_render_only: true }))._debug_info.rendered_template,
      answer: async (request) => fromOllama((await chat(request)).message),
    },
  };
}

test.each(Object.keys(FORMATS))('%s', async (template) => {
  const name = `m-${template.toLowerCase()}`;
  const base = workspace.path(`${name}-format`);
  const efforts = STUDENTS.test(template) ? EFFORTS : [];
  await saveChatFormat(base, base, { ...(await FORMATS[template](base)), efforts });
  const calls = ONE_CALL.test(template) ? ['look_up'] : PLAIN_VALUES.test(template) ? ['add'] : ['add', 'look_up'];
  const { format, said } = await exportParrot(
    name,
    base,
    reply(ONE_CALL.test(template) ? '' : 'Adding up.', calls, template.endsWith('nothink') ? undefined : 'Some calls.'),
  );
  const [llamaCpp, parrot] = await Promise.all([serve(name, 8192), serve(`${name}-parrot`, 8192)]);
  const random = createRandom(Object.keys(FORMATS).indexOf(template));
  const loops = [...CHATS.slice(0, 2), ...LOOPS, randomChat(random), randomChat(random), randomChat(random)];
  const { decode } = format.tokenizer;

  for (const [program, { render, answer }] of Object.entries(
    programsOf(llamaCpp, parrot, ollama.create(`${name}-parrot`)),
  )) {
    if (program === 'llama.cpp' && template === 'mistral_medium_3_5') {
      // As published, it calls a macro without all of its arguments.
      await expect(render({ messages: LOOPS[0] })).rejects.toThrow('Not enough arguments');
      continue;
    }
    async function expectPrompt({ messages, ...options }, given = messages) {
      const content = await render({ messages: given, ...options });
      const { tokens } = await llamaCpp('/tokenize', { content, add_special: true });
      const trained = format.prompt(messages, options).tokens;
      expect(decode(tokens), program).toBe(decode(trained));
      // In training, an effort's sentence is tokenised alone.
      if (!options.effort) expect(tokens, program).toEqual(trained);
    }
    const declares = program !== 'Ollama' || !NOT_IN_OLLAMA.test(template);
    const requests = [
      ...[...CHATS, THOUGHT].map((messages) => ({ messages })),
      ...(declares ? loops.map((messages) => ({ messages, tools: TOOLS })) : []),
    ];
    for (const [index, request] of requests.entries()) {
      await expectPrompt(request);
      if (efforts.length > 0) await expectPrompt({ ...request, effort: efforts[index % efforts.length] });
    }

    const request = { messages: [user('Add.')], tools: TOOLS };
    if (!ONE_CALL.test(template) && template !== 'xtml') {
      const cut = await answer({ ...request, tools: declares ? TOOLS : undefined, stop: [' up'] });
      expect(cut.content, program).toMatch(/^(<think>[^<]*<\/think>)?Adding$/);
    }
    if (!declares) await expect(answer(request)).rejects.toThrow('does not support tools');
    else if (program === 'llama.cpp' && UNREAD.test(template))
      await expect(answer(request)).rejects.toThrow('Failed to parse');
    else {
      const found = await answer(request);
      expect(outline(found.tool_calls), program).toEqual(outline(said.tool_calls));
      await expectPrompt({ messages: answered(said), tools: TOOLS }, answered(found));
    }
  }
});

test('under XTML, Ollama parts thinking from the response, and llama.cpp leaves markup in it', async () => {
  const base = workspace.path('thinks-format');
  await saveChatFormat(base, base, await FORMATS.xtml(base));
  await exportParrot('thinks', base, reply('Hello there.', [], 'A greeting.'));
  const { Ollama, 'llama.cpp': llamaCpp } = programsOf(
    undefined,
    await serve('thinks-parrot'),
    ollama.create('thinks-parrot'),
  );
  expect((await llamaCpp.answer({ messages: [user('Hi')] })).content).toContain('<|sep|>Hello there.');
  expect(await Ollama.answer({ messages: [user('Hi')] })).toMatchObject({
    content: 'Hello there.',
    reasoning_content: 'A greeting.',
  });
});

test('Ollama states no effort to a model that was trained on none, and refuses what it cannot write', async () => {
  const base = workspace.path('plain-format');
  await writeTinyTokenizer(base);
  const { format } = await exportParrot('plain', base, reply('Hello'));
  const { Ollama } = programsOf(undefined, undefined, ollama.create('plain'));
  for (const messages of CHATS) {
    expect(await Ollama.render({ messages, effort: 'low' })).toBe(
      format.tokenizer.decode(format.prompt(messages).tokens),
    );
  }
  await expect(Ollama.render({ messages: [user('Hi'), result('add')] })).rejects.toThrow(
    'does not write such a conversation',
  );
});

test('both get back as a call what a model was trained to call, with default settings', async () => {
  const [messages, tools] = [[user('Add.')], TOOLS.slice(0, 1)];
  writeFileSync(workspace.path('calls.jsonl'), JSON.stringify({ messages: [...messages, reply('', ['add'])], tools }));
  const sft = { data: 'calls.jsonl', epochs: 120, batchSize: 1, learningRate: 1e-2 };
  writeFileSync(workspace.path('calls.json'), JSON.stringify({ model: './base', runtime: { threads: 1 }, sft }));
  await workspace.json('run calls.json --out calls');
  await workspace.json('export calls --format gguf --out calls-gguf');
  const ask = await serve('calls-gguf');
  for (const { answer } of Object.values(programsOf(ask, ask, ollama.create('calls-gguf')))) {
    const { content, tool_calls } = await answer({ messages, tools });
    expect([content, outline(tool_calls)]).toEqual(['', [['add', ARGUMENTS.add]]]);
  }
});

const ENDING = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const [UPPER, LOWER] = [String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`, String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`];
/** Rules for splitting words whose own tokenizers are not at hand: Qwen3.5's as transformers has it, and Phi-4-mini's as tiktoken does. */
const RULES = {
  qwen35: String.raw`${ENDING}|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
  o200k: [
    String.raw`[^\r\n\p{L}\p{N}]?${UPPER}*${LOWER}+${ENDING}?`,
    String.raw`[^\r\n\p{L}\p{N}]?${UPPER}+${LOWER}*${ENDING}?`,
    String.raw`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
  ].join('|'),
};
const WORDS = [
  "It's",
  "DON'T",
  'naïve',
  'camelCase',
  '数学',
  'привет',
  '🙂',
  '12345',
  '3.14',
  'a/b',
  '...',
  ' ',
  '   ',
  '\t',
  '\n',
  '\n\n',
  '\r\n',
];

test.each([
  ...[
    'granite-3.1-1b-a400m-instruct',
    'granite-4.0-350m',
    'SmolLM3-3B',
    'qwen3',
    'gemma3',
    'phi3',
    'mistral',
    'mistral-common-v3',
  ],
  ...Object.keys(RULES),
])('llama.cpp tokenises random texts as %s does', async (source) => {
  const name = `words-${source.toLowerCase()}`;
  const base = workspace.path(`${name}-format`);
  copyOf(source in RULES ? 'qwen3' : source)(base);
  const tokenizer = JSON.parse(readFileSync(join(base, 'tokenizer.json'), 'utf8'));
  if (source in RULES) tokenizer.pre_tokenizer.pretokenizers[0].pattern.Regex = RULES[source];
  writeFileSync(join(base, 'tokenizer.json'), JSON.stringify(tokenizer));
  const format = await loadChatFormat(base);
  await writeRandomModel(base, llamaConfig({ vocabularySize: format.tokenizer.vocabularySize, width: 16, layers: 1 }), {
    seed: 0,
  });
  writeGguf({
    model: base,
    directory: workspace.path(name),
    chatTemplate: '{{ messages }}',
    stopTokens: format.stopTokens,
  });
  const [ask, random] = [await serve(name), createRandom(0)];
  for (let trial = 0; trial < 50; trial++) {
    const text = Array.from({ length: 12 }, () => pick(WORDS, random) + pick(['', ' '], random)).join('');
    const content = `${format.tokenizer.decode(format.stopTokens.slice(0, 1))}a${text}`;
    const trained = format.tokenizer.encodeRaw(content);
    expect((await ask('/tokenize', { content })).tokens, content).toEqual(
      trained.slice(trained.indexOf(format.stopTokens[0])),
    );
  }
});
