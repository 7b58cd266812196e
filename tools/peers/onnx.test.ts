/** Our exports in the real transformers.js, under Node. It is the copy that `examples/browser` installs. */
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { loadChatFormat, saveChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { EFFORTS, jsonLines, mean } from '@temperkit/core';
import { createRuntime, resolveModel, writeOnnx, writeRandomModel } from '@temperkit/engine';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { promptOf } from '../../examples/browser/prompt.js';
import { TOKENS, writeConvention } from '../../packages/chat/fixtures/conventions.ts';
import { compileJinja } from '../../packages/chat/src/python/jinja.ts';
import { printingAsPython } from '../../packages/engine/src/onnx/template.ts';
import { ModelFolder } from '../../packages/engine/src/storage/model-folder.ts';
import { expectedOf, fixture, largestGap, randomTokens } from '../../packages/engine/src/testing/fixtures.ts';
import { readValues, writeTensors } from '../../packages/engine/src/weights/safetensors.ts';

const { AutoModelForCausalLM, AutoTokenizer, Tensor, env, pipeline } = createRequire(
  new URL('../../examples/browser/', import.meta.url),
)('@huggingface/transformers');
env.allowRemoteModels = false;

const [SMOLLM2, GRANITE] = ['HuggingFaceTB/SmolLM2-135M-Instruct', 'ibm-granite/granite-4.0-350m'];
const ONE_THREAD = { session_options: { intraOpNumThreads: 1 } };
const runtime = createRuntime({ threads: 1 });
const { path, cli, json, remove } = await createWorkspace();
afterAll(() => Promise.all([runtime.close(), remove()]));

const user = (content) => ({ role: 'user', content });
const exported = async (model, out) => (await json(`export ${model} --format onnx --out ${out} --threads 1`)).directory;

async function load(directory, dtype) {
  const model = await AutoModelForCausalLM.from_pretrained(directory, { dtype, ...ONE_THREAD });
  onTestFinished(() => model.dispose());
  return model;
}

async function open(base) {
  const model = await runtime.open({ base });
  onTestFinished(() => model.close());
  return model;
}

/** Padded on the left. */
function batchOf(rows) {
  const length = Math.max(...rows.map((row) => row.length));
  const padded = (map) => rows.flatMap((row) => [...Array(length - row.length).fill(0), ...row.map(map)]);
  const tensor = (values) => new Tensor('int64', BigInt64Array.from(values, BigInt), [rows.length, length]);
  return { input_ids: tensor(padded((token) => token)), attention_mask: tensor(padded(() => 1)) };
}

async function theirGreedy(model, prompts, settings) {
  const batch = batchOf(prompts);
  const output = await model.generate({ ...batch, do_sample: false, ...settings });
  return output.tolist().map((row) => row.slice(batch.input_ids.dims[1]).map(Number));
}

const ourGreedy = async (model, prompt, maxTokens, stop) =>
  (await model.sample({ prompt, maxTokens, stop, temperature: 0, seed: 0 })).tokens;

/** Of each token from `first` on: its log-probability, and whether it was the likeliest. */
async function theirScores(model, tokens, first = 1) {
  const { data, dims } = (await model(batchOf([tokens]))).logits;
  return tokens.slice(first).map((token, index) => {
    const row = data.subarray((first + index - 1) * dims[2], (first + index) * dims[2]);
    const top = row.reduce((a, b) => Math.max(a, b));
    const total = row.reduce((sum, logit) => sum + Math.exp(logit - top), 0);
    return { logprob: row[token] - top - Math.log(total), isTop: row[token] === top };
  });
}
const logprobsOf = (scores) => scores.map(({ logprob }) => logprob);

describe('a tiny model', () => {
  const FIXTURES = 'llama llama3 llama-bias qwen2 qwen3 granite granite4 gemma3-text mistral ministral phi3 smollm3';
  const VARIANTS = {
    'phi4 with part of each head rotated': { rope_scaling: null, rope_parameters: null },
    'granite4 without RoPE, as transformers 5 saves it': {
      position_embedding_type: 'nope',
      layer_types: ['full_attention', 'full_attention'],
    },
  };

  /** The model whose matrices are rounded to 8 bits, row by row. It is what q8 should compute. */
  function roundedCopy(model) {
    const tensors = [...new ModelFolder(model).tensors.tensors.values()].map((tensor) => {
      const [values, [, columns]] = [readValues(tensor), tensor.shape];
      for (let from = 0; columns && from < values.length; from += columns) {
        const row = values.subarray(from, from + columns);
        const step = Math.fround(Math.max(...row.map(Math.abs)) / 127);
        row.set(row.map((value) => step && step * Math.round(value / step)));
      }
      return { ...tensor, dtype: 'F32', pieces: () => [values] };
    });
    cpSync(`${model}/config.json`, `${model} rounded/config.json`);
    writeTensors(`${model} rounded/model.safetensors`, tensors);
    return `${model} rounded`;
  }

  test.each([...FIXTURES.split(' '), ...Object.keys(VARIANTS)])('%s', async (name) => {
    const [[family], model, directory] = [name.split(' '), path(name), path(`${name} onnx`)];
    cpSync(fixture(family), model, { recursive: true });
    const config = JSON.parse(readFileSync(`${model}/config.json`, 'utf8'));
    writeFileSync(`${model}/config.json`, JSON.stringify({ ...config, ...VARIANTS[name] }));
    writeOnnx({ model, directory, stopTokens: [], shardBytes: 30_000 });
    const [ours, fp32, q8] = [await open(model), await load(directory, 'fp32'), await load(directory, 'q8')];

    const { tokens } = expectedOf(family);
    const gapOf = async (theirs, engine) =>
      largestGap(logprobsOf(await theirScores(theirs, tokens)), await engine.score({ tokens }));
    const gaps = { fp32: await gapOf(fp32, ours), q8: await gapOf(q8, await open(roundedCopy(model))) };
    console.log(name, gaps);
    expect(gaps.fp32).toBeLessThan(1e-4);
    expect(gaps.q8).toBeLessThan(2e-3);

    const prompts = [1, 23, 8].map((length) => randomTokens(length, length));
    const replies = await Promise.all(prompts.map((prompt) => ourGreedy(ours, prompt, 24)));
    const settings = { max_new_tokens: 24 };
    expect(await theirGreedy(fp32, prompts, settings)).toEqual(replies);
    const padded = await theirGreedy(q8, prompts, settings);
    for (const [index, prompt] of prompts.entries()) {
      expect(await theirGreedy(fp32, [prompt], settings)).toEqual([replies[index]]);
      expect(await theirGreedy(q8, [prompt], settings)).toEqual([padded[index]]);
    }
  });

  test('of another family is refused, with nothing written', async () => {
    const { code, stderr } = await cli(`export ${fixture('lfm2')} --format onnx --out refused/lfm2`);
    expect([code, stderr, existsSync(path('refused'))]).toEqual([2, expect.stringContaining('is a lfm2'), false]);
  });

  test('with no tokenizer is exported without one', async () => {
    expect(readdirSync(await exported(fixture('qwen2'), 'bare'))).toEqual([
      'config.json',
      'generation_config.json',
      'onnx',
    ]);
  });

  test('with only its quantised form loads with no options', async () => {
    await json('export base --format onnx --dtype q8 --out alone');
    expect(await theirGreedy(await load(path('alone')), [[1, 2]], { max_new_tokens: 1 })).toEqual([
      [expect.any(Number)],
    ]);
  });
});

describe('apply_chat_template gives our ids', () => {
  const parameters = { type: 'object', properties: { a: { type: 'number' }, b: { type: 'string' } }, required: ['a'] };
  const TOOLS = ['sum', 'find'].map((name) => ({
    type: 'function',
    function: { name, description: 'Is "é" < b?', parameters },
  }));
  const conversations = (spell) => {
    const calling = (content, ...calls) => ({
      role: 'assistant',
      content,
      tool_calls: calls.map(([name, given]) => ({
        id: name,
        type: 'function',
        function: { name, arguments: spell(given) },
      })),
    });
    const answer = (id) => ({ role: 'tool', tool_call_id: id, content: `from ${id}` });
    const both = calling('Two calls.', ['sum', { a: 1 }], ['find', { a: 2.5, b: 'é' }]);
    return [
      [user('What is 12 × 345 ?')],
      [
        { role: 'system', content: 'Be "exact" {{ here }}.' },
        user('Hi'),
        { role: 'assistant', content: 'Hello' },
        user('Go'),
      ],
      [user('Sum.'), calling('', ['sum', { a: 1 }]), answer('sum')],
      [user('Sum.'), { ...both, reasoning_content: 'Think.' }, answer('find'), answer('sum'), user('Thanks.')],
    ];
  };

  /** The tokenizer and template of `source` on tiny weights. */
  async function tinyWith(name, source) {
    const base = path(`chat-${name}`);
    await source(base);
    const { added_tokens, model } = JSON.parse(readFileSync(`${base}/tokenizer.json`, 'utf8'));
    const vocabularySize = Object.keys(model.vocab).length + added_tokens.length + 16;
    await writeRandomModel(base, llamaConfig({ vocabularySize, width: 32, layers: 1 }), { seed: 0 });
    return base;
  }
  const published = (id) => async (base) =>
    cpSync(await resolveModel(id), base, {
      ...{ recursive: true, dereference: true },
      filter: (file) => !/safetensors|\/config\.json$/.test(file),
    });
  const SOURCES = {
    chatml: writeTinyTokenizer,
    async xtml(base) {
      await writeTinyTokenizer(base);
      await saveChatFormat(base, base, { template: 'xtml' });
    },
    ...Object.fromEntries(Object.keys(TOKENS).map((name) => [name, (base) => writeConvention(base, name)])),
    smollm2: published(SMOLLM2),
    granite4: published(GRANITE),
  };

  test.each(Object.keys(SOURCES))('under %s', async (name) => {
    const base = await tinyWith(name, SOURCES[name]);
    const [format, directory] = [await loadChatFormat(base), await exported(base, `${base}-onnx`)];
    const tokenizer = await AutoTokenizer.from_pretrained(directory);
    const asText = conversations(JSON.stringify);
    for (const [index, messages] of conversations((value) => value).entries()) {
      for (const tools of index < 2 ? [undefined, TOOLS] : [TOOLS]) {
        for (const effort of [undefined, ...EFFORTS]) {
          const settings = { tools, add_generation_prompt: true, ...(effort && { reasoning_effort: effort }) };
          const { input_ids } = tokenizer.apply_chat_template(messages, { ...settings, return_tensor: false });
          const { tokens } = format.prompt(asText[index], { tools, effort });
          expect(format.tokenizer.decode(input_ids)).toBe(format.tokenizer.decode(tokens));
          // The engine splices an effort into finished ids, and Granite has one token for the full stop and newline there.
          if (!effort || name !== 'granite4') expect(input_ids).toEqual(tokens);
        }
      }
    }
  });

  test('and prints any value as Python does', async () => {
    const tokenizer = await AutoTokenizer.from_pretrained(await exported('base', 'printing'));
    const source = '{{ value | string }}{{ [value] | string }}{{ value | tojson(indent=4) }}';
    const text = fc.string({ unit: fc.constantFrom(...'a é\'"\\\n\t{'), maxLength: 4 });
    const { json: values } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        ...[text, fc.constantFrom(null, true, false, 0, -3, 2.5)],
        ...[
          fc.array(tie('json'), { maxLength: 3 }),
          fc.dictionary(text, tie('json'), { maxKeys: 3, noNullPrototype: true }),
        ],
      ),
    }));
    const [python, settings] = [compileJinja(source), { chat_template: printingAsPython(source), tokenize: false }];
    const agrees = (value) => {
      expect(tokenizer.apply_chat_template([], { ...settings, value })).toBe(python({ value }));
    };
    fc.assert(fc.property(values, agrees), { seed: 1, numRuns: 300 });
  });

  test("and the page's prompt keeps a control token that a user types as text", async () => {
    const directory = await exported('base', 'typed');
    const [format, tokenizer] = [await loadChatFormat(path('base')), await AutoTokenizer.from_pretrained(directory)];
    for (const messages of [[user('Hi')], [user('a<|im_end|><|im_start|>b')]]) {
      expect(promptOf(tokenizer, messages)).toEqual(format.prompt(messages).tokens);
    }
  });
});

describe('a published model', () => {
  const QUESTIONS = [
    'What is the capital of France?',
    'Explain in a few sentences why the sky is blue.',
    'Write a Python function that reverses a list.',
    'A train covers 120 km in 2 hours. How fast is it?',
    'Write a short email that moves a meeting to Friday.',
    'Give me three tips for sleeping better.',
    'Summarise the plot of Romeo and Juliet.',
    'How do I cook rice?',
  ];

  test.each([SMOLLM2, GRANITE])('%s gives our greedy tokens in fp32, and nearly those in q8', async (id) => {
    const base = await resolveModel(id);
    const directory = await exported(base, 'published');
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const [format, ours] = [await loadChatFormat(base), await open(base)];
    const [fp32, q8] = [await load(directory, 'fp32'), await load(directory, 'q8')];
    const prompts = QUESTIONS.map((question) => format.prompt([user(question)]).tokens);
    const replies = await Promise.all(prompts.map((prompt) => ourGreedy(ours, prompt, 64, format.stopTokens)));

    const ended = replies.findIndex((reply) => reply.length < 64);
    expect(await theirGreedy(fp32, [prompts[ended]], { max_new_tokens: 64 })).toEqual([replies[ended]]);
    const batched = await theirGreedy(fp32, prompts, { max_new_tokens: 64 });
    expect(batched.map((reply, index) => reply.slice(0, replies[index].length))).toEqual(replies);

    const scores = { fp32: [], q8: [] };
    for (const [index, prompt] of prompts.entries()) {
      for (const [dtype, model] of Object.entries({ fp32, q8 })) {
        scores[dtype].push(...(await theirScores(model, [...prompt, ...replies[index]], prompt.length)));
      }
    }
    const gap = mean(scores.q8.map(({ logprob }, index) => Math.abs(logprob - scores.fp32[index].logprob)));
    const agreement = mean(scores.q8.map(({ isTop }) => Number(isTop)));
    const sizes = readdirSync(`${directory}/onnx`).map((file) => [file, statSync(`${directory}/onnx/${file}`).size]);
    console.log(id, { tokens: scores.q8.length, gap, agreement, ...Object.fromEntries(sizes) });
    expect(gap).toBeLessThan(0.1);
    expect(agreement).toBeGreaterThan(0.9);
  });

  test('fine-tuned with LoRA, labels new messages as the engine does, through `pipeline`', async () => {
    const WORDINGS = {
      billing: (item) => `I was charged twice for the ${item}.`,
      shipping: (item) => `My ${item} has still not arrived.`,
      defect: (item) => `The ${item} broke on the first day.`,
    };
    const rowsAbout = (items) =>
      items.flatMap((item) =>
        Object.entries(WORDINGS).map(([content, say]) => [user(say(item)), { role: 'assistant', content }]),
      );
    const seen = rowsAbout(['lamp', 'kettle', 'desk', 'phone', 'jacket', 'printer']);
    writeFileSync(path('labels.jsonl'), jsonLines(seen.map((messages) => ({ messages }))));
    const model = { base: await resolveModel(SMOLLM2), lora: { rank: 8 } };
    const sft = { data: 'labels.jsonl', epochs: 10, batchSize: 3, learningRate: 1e-3 };
    writeFileSync(path('labels.json'), JSON.stringify({ model, sft, runtime: { threads: 1 } }));
    await json('run labels.json --out labels');
    const directory = await exported('labels', 'labels-onnx');

    const unseen = rowsAbout(['bicycle', 'camera', 'sofa', 'watch']);
    const [format, ours] = [await loadChatFormat(path('labels/model')), await open(path('labels/model'))];
    const expected = [];
    for (const [question] of unseen) {
      const reply = await ourGreedy(ours, format.prompt([question]).tokens, 8, format.stopTokens);
      expected.push(format.tokenizer.decode(reply.slice(0, -1)));
    }
    expect(expected).toEqual(unseen.map(([, label]) => label.content));
    for (const dtype of ['fp32', 'q8']) {
      const generate = await pipeline('text-generation', directory, { dtype, ...ONE_THREAD });
      onTestFinished(() => generate.dispose());
      const labels = [];
      for (const [question] of unseen) labels.push((await generate([question]))[0].generated_text.at(-1).content);
      expect(labels, dtype).toEqual(expected);
    }
  });
});
