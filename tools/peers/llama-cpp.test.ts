/** Each family and each tokenizer in the real llama.cpp and Ollama. `llama-cpp-tools.test.ts` has the chat formats. */
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { loadChatFormat } from '@temperkit/chat';
import { createRandom, EFFORTS, mean, randomInt } from '@temperkit/core';
import { createRuntime, resolveModel } from '@temperkit/engine';
import { afterAll, describe, expect, test } from 'vitest';
import { CHATS, rewriteTensors, serve, tinyModel, user, withOllama, workspace } from './llama-cpp.ts';

const runtime = createRuntime();
const smollm2 = await resolveModel('HuggingFaceTB/SmolLM2-135M-Instruct');
const ollama = await withOllama();
afterAll(() => runtime.close());

/** After each of a text's last prefixes, how far a program is from the engine on its three likeliest tokens. */
async function gapsOf(likeliest, base, tokens) {
  const model = await runtime.open({ base });
  const gaps = [];
  for (let length = tokens.length - 16; length < tokens.length; length++) {
    const prompt = tokens.slice(0, length);
    for (const { id, logprob } of await likeliest(prompt)) {
      gaps.push(Math.abs(logprob - (await model.score({ tokens: [...prompt, id], positions: [length] }))[0]));
    }
  }
  await model.close();
  return gaps;
}

function meanOf(name, gaps) {
  console.log(name, { n: gaps.length, mean: mean(gaps), max: Math.max(...gaps) });
  expect(gaps.length).toBeGreaterThanOrEqual(16);
  return mean(gaps);
}

const fromLlamaCpp = (ask) => async (prompt) => {
  // It reports nothing for a token that is part of a character, so it is made to write a letter.
  const reply = await ask('/completion', { prompt, n_predict: 1, n_probs: 3, grammar: 'root ::= [a-z]+' });
  return reply.completion_probabilities[0].top_logprobs;
};

/** Ollama speaks in text alone. A tiny model's ids are bytes, of which those in ASCII can be told from it. */
const fromOllama = (model) => async (tokens) => {
  const options = { num_predict: 1, num_thread: 1, num_ctx: 256 };
  const request = { model, prompt: String.fromCharCode(...tokens), raw: true, stream: false, options };
  const { logprobs } = await ollama.ask('/api/generate', {
    ...request,
    format: { type: 'object' },
    logprobs: true,
    top_logprobs: 20,
  });
  const known = logprobs[0].top_logprobs.filter(({ token }) => /^[ -~]$/.test(token));
  return known.slice(0, 3).map(({ token, logprob }) => ({ id: token.charCodeAt(0), logprob }));
};

const original = { factor: 4, original_max_position_embeddings: 32 };
const MIXTURE = { num_experts: 4, num_experts_per_tok: 2, moe_intermediate_size: 32, norm_topk_prob: true };
const SCALARS = { embedding_multiplier: 3, attention_multiplier: 0.15, residual_multiplier: 0.7, logits_scaling: 1.5 };
const GRANITE_EXPERTS = { num_local_experts: 4, num_experts_per_tok: 2, intermediate_size: 32 };
const GRANITE4 = {
  ...{ model_type: 'granitemoehybrid', ...SCALARS },
  ...{ shared_intermediate_size: 96, layer_types: ['attention', 'attention'] },
};
const GEMMA3 = {
  ...{ model_type: 'gemma3_text', num_hidden_layers: 7, head_dim: 32, query_pre_attn_scalar: 20, sliding_window: 9 },
  ...{ rope_local_base_freq: 30, rope_scaling: { rope_type: 'linear', factor: 8 } },
};
const QWEN35 = {
  ...{ model_type: 'qwen3_5_text', num_hidden_layers: 4, head_dim: 32, full_attention_interval: 3 },
  ...{ linear_num_key_heads: 2, linear_num_value_heads: 6, linear_key_head_dim: 16, linear_value_head_dim: 16 },
};
const FAMILIES = {
  'llama-biased': { attention_bias: true, mlp_bias: true, rope_scaling: { rope_type: 'linear', factor: 2.5 } },
  llama3: { rope_scaling: { rope_type: 'llama3', low_freq_factor: 1, high_freq_factor: 3, ...original } },
  qwen2: { model_type: 'qwen2', tie_word_embeddings: false, rope_scaling: { rope_type: 'yarn', ...original } },
  qwen3: { model_type: 'qwen3', head_dim: 32 },
  'qwen3-moe': { model_type: 'qwen3_moe', head_dim: 16, ...MIXTURE },
  granite: { model_type: 'granite', ...SCALARS },
  granitemoe: { model_type: 'granitemoe', ...SCALARS, ...GRANITE_EXPERTS },
  granite4: { ...GRANITE4, num_local_experts: 0, position_embedding_type: 'rope' },
  'granite4-moe': { ...GRANITE4, ...GRANITE_EXPERTS, position_embedding_type: 'nope' },
  'gemma3-text': GEMMA3,
  gemma3: (text_config) => ({ model_type: 'gemma3', text_config: { ...text_config, ...GEMMA3, sliding_window: 128 } }),
  lfm2: { model_type: 'lfm2', num_hidden_layers: 3, full_attn_idxs: [1], block_multiple_of: 32, norm_eps: 1e-3 },
  smollm3: { model_type: 'smollm3', num_hidden_layers: 5 },
  mistral: { model_type: 'mistral', sliding_window: 512, head_dim: 32 },
  ministral: { model_type: 'ministral', layer_types: ['full_attention', 'sliding_attention'], sliding_window: 256 },
  phi3: { model_type: 'phi3', sliding_window: 511, tie_word_embeddings: false },
  phi4: {
    ...{ model_type: 'phi3', partial_rotary_factor: 0.5, original_max_position_embeddings: 256 },
    rope_scaling: { type: 'longrope', short_factor: [1, 1.3, 2.1, 3], long_factor: [1.5, 3, 7, 9] },
  },
  'qwen3.5-text': QWEN35,
  'qwen3.5': (text) => ({ model_type: 'qwen3_5', text_config: { ...text, ...QWEN35, linear_num_key_heads: 6 } }),
  'kimi-linear': {
    ...{ model_type: 'kimi_linear', num_hidden_layers: 3, num_key_value_heads: 4, tie_word_embeddings: false },
    linear_attn_config: { kda_layers: [1, 3], full_attn_layers: [2], num_heads: 4, head_dim: 16 },
    ...{ kv_lora_rank: 32, qk_nope_head_dim: 24, qk_rope_head_dim: 8, v_head_dim: 16, num_nextn_predict_layers: 1 },
    ...{ ...MIXTURE, num_shared_experts: 2, routed_scaling_factor: 2.4 },
  },
};
/** Which weights are in MXFP4. Those of the last two are reordered. */
const PACKED = { 'qwen3-moe': 'experts', granite4: 'projections', 'qwen3.5-text': 'projections' };

/** Untrained, all gains are 1 and all biases 0, so that one could take another's place unseen. */
async function variedModel(name, family) {
  const base = await tinyModel(name, FAMILIES[family]);
  const random = createRandom(1);
  rewriteTensors(base, ({ shape }, values) =>
    shape.length > 1 ? values : values.map((v) => v + 0.6 * random() - 0.3),
  );
  return base;
}

describe('a tiny model agrees with the engine', () => {
  const random = createRandom(0);
  const prompt = Array.from({ length: 80 }, () => randomInt(random, 32, 126));

  test.each(Object.keys(FAMILIES))('%s', async (name) => {
    const base = await variedModel(name, name);
    await workspace.json(`export ${base} --format gguf --out ${name}-gguf`);
    expect(meanOf(name, await gapsOf(fromLlamaCpp(await serve(`${name}-gguf`)), base, prompt))).toBeLessThan(0.01);
    const model = ollama.create(`${name}-gguf`);
    if (name === 'kimi-linear') await expect(fromOllama(model)(prompt)).rejects.toThrow('unable to load model');
    // Its window is one token wider, which shows in one as narrow as this.
    else if (name !== 'gemma3-text')
      expect(meanOf(`${name} in Ollama`, await gapsOf(fromOllama(model), base, prompt))).toBeLessThan(0.01);
  });

  test.each(Object.entries(PACKED))('%s in MXFP4', async (family, weights) => {
    const name = `${family}-mxfp4`;
    const { directory } = await workspace.json(
      `quantize --model ${await variedModel(name, family)} --weights ${weights} --out ${name}-packed`,
    );
    await workspace.json(`export ${directory} --format gguf --out ${name}-gguf`);
    // llama.cpp rounds the inputs of an MXFP4 product to 8 bits.
    expect(meanOf(name, await gapsOf(fromLlamaCpp(await serve(`${name}-gguf`)), directory, prompt))).toBeLessThan(0.05);
  });
});

describe('llama.cpp', () => {
  async function meanGapOnChats(folder, base = smollm2, chats = CHATS) {
    const [likeliest, format] = [fromLlamaCpp(await serve(folder)), await loadChatFormat(base)];
    const gaps = [];
    for (const messages of chats) gaps.push(...(await gapsOf(likeliest, base, format.prompt(messages).tokens)));
    return meanOf(folder, gaps);
  }

  test.each(['granite-4.0-350m', 'granite-3.1-1b-a400m-instruct'])('agrees on %s', async (name) => {
    const base = await resolveModel(`ibm-granite/${name}`);
    await workspace.json(`export ${base} --format gguf --out ${name}`);
    expect(await meanGapOnChats(name, base, CHATS.slice(1, 2))).toBeLessThan(0.01);
  });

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
  test('answers with SmolLM2, and stops', async () => {
    await workspace.json(`export ${smollm2} --format gguf --dtype q8_0 --out answers`);
    const messages = [user('What is the capital of France?')];
    const options = { temperature: 0, num_predict: 100, num_thread: 1 };
    const reply = await ollama.ask('/api/chat', {
      model: ollama.create('answers'),
      messages,
      think: 'low',
      stream: false,
      options,
    });
    expect(reply).toMatchObject({ done_reason: 'stop', message: { content: expect.stringContaining('Paris') } });
  });
});
