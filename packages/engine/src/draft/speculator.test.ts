import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { misfit } from '@temperkit/core/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { writeRandomModel } from '../storage/random-model.ts';
import { PROMPTS, trainedDraft } from '../testing/drafts.ts';
import { fixture, localRuntime, openTrainable, rowOf, scratchDirectory } from '../testing/fixtures.ts';
import { tinyK3 } from '../testing/k3.ts';

const rule = vi.hoisted(() => ({ wrong: false }));
vi.mock('../../../spec-decode/src/accept.ts', async (original) => {
  const real = await original();
  return { ...real, residual: (p, q) => (rule.wrong ? p : real.residual(p, q)) };
});

const base = fixture('llama');
const configOf = (folder) => JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
const sum = (values = []) => values.reduce((a, b) => a + b, 0);
const withoutCounts = ({ drafts: _, ...sample }) => sample;

async function randomModel(changes, seed = 0) {
  const directory = join(scratchDirectory(), 'model');
  await writeRandomModel(directory, { ...configOf(base), initializer_range: 0.3, ...changes }, { seed });
  return directory;
}

/** Each with how many updates its head gets, and a position in the draft that must then be reached. */
describe.each([
  ['Llama', 25, 7, () => ({ base })],
  [
    'K3 in MXFP4, from its multi-token prediction layer',
    15,
    3,
    () => ({ base: tinyK3({ num_nextn_predict_layers: 1 }, 'bf16'), qat: { activations: true } }),
  ],
  ['K3 without that layer', 10, 2, () => ({ base: tinyK3() })],
])('on %s', (_, updates, reach, targetOf) => {
  test('a draft changes no token and no log-probability', async () => {
    const runtime = localRuntime({ threads: 1 });
    const target = targetOf();
    const directory = await trainedDraft(runtime, target, updates);
    const plain = await runtime.open(target);
    const fast = await runtime.open({ ...target, draft: { directory, length: 7 } });
    const counts = { drafted: 0, accepted: 0, longest: 0 };
    const check = async (request) => {
      const sample = await fast.sample({ seed: 1, temperature: 0, maxTokens: 16, ...request });
      expect(withoutCounts(sample)).toEqual(await plain.sample({ seed: 1, temperature: 0, maxTokens: 16, ...request }));
      counts.drafted += sum(sample.drafts?.drafted);
      counts.accepted += sum(sample.drafts?.accepted);
      counts.longest += sample.drafts?.accepted[reach - 1] ?? 0;
      return sample;
    };

    // It has been trained on these, so limits and stop tokens fall inside drafts that are right.
    const replies = await Promise.all(PROMPTS.map((prompt) => check({ prompt })));
    expect(counts.longest).toBeGreaterThan(0);
    const [[prompt], [{ tokens }]] = [PROMPTS, replies];
    const ends = tokens.slice(0, 10).flatMap((token, maxTokens) => [{ maxTokens }, { stop: [token] }]);
    await Promise.all(ends.map((end) => check({ prompt, ...end })));
    const settings = [{ maxTokens: 30 }, { temperature: 0.3 }, { temperature: 1, topP: 0.6 }, { prompt: [4] }];
    await Promise.all(PROMPTS.flatMap((prompt) => settings.map((setting) => check({ prompt, ...setting }))));
    expect(counts.accepted).toBeGreaterThan(30);
    expect(counts.drafted - counts.accepted).toBeGreaterThan(100);
  });
});

test('pausing inside a draft, evicting and adapting the length change nothing, and leak nothing', async () => {
  const runtime = localRuntime({ threads: 1, cacheBytes: 20_000, hostCacheBytes: 1e7 });
  const directory = await trainedDraft(runtime, { base }, 10);
  const { ops } = await runtime.device();
  const before = ops.usedBytes();
  const [plain, fast] = [await runtime.open({ base }), await runtime.open({ base, draft: { directory } })];
  const inPieces = async (prompt) => {
    const tokens = [];
    while (tokens.length < 24) {
      const controller = new AbortController();
      let count = 0;
      const onToken = () => ++count === 5 && controller.abort();
      const request = { prompt: [...prompt, ...tokens], maxTokens: 24 - tokens.length, seed: 3, temperature: 0.2 };
      tokens.push(...(await fast.sample({ ...request, signal: controller.signal, onToken })).tokens);
    }
    return tokens;
  };
  const whole = async (prompt) => (await plain.sample({ prompt, maxTokens: 24, seed: 3, temperature: 0.2 })).tokens;
  expect(await Promise.all(PROMPTS.map(inPieces))).toEqual(await Promise.all(PROMPTS.map(whole)));
  expect(fast.status().hostTokens).toBeGreaterThan(0);
  await Promise.all([plain.close(), fast.close()]);
  expect(ops.usedBytes()).toBe(before);
});

describe('sampled output against the exact distribution', () => {
  const [VOCABULARY, SAMPLES, temperature, prompt] = [4, 560, 1.3, [1, 2]];

  /** Over the three tokens that follow the prompt and one more, so that the first of them is drafted too. */
  async function misfitUnder(draftRule, topP) {
    const runtime = localRuntime({ threads: 1 });
    const target = {
      base: await randomModel({ vocab_size: VOCABULARY, initializer_range: 0.15, num_hidden_layers: 1 }),
    };
    const directory = await trainedDraft(runtime, { ...target, vocabulary: [0, 1, 3] }, 0);
    const model = await runtime.open({ ...target, draft: { directory, length: 2, rule: draftRule } });
    let exact = new Map([['', 1]]);
    for (let length = 0; length < 3; length++) {
      const next = new Map();
      for (const [text, chance] of exact) {
        const tokens = [...prompt, ...Array.from(text, Number)];
        const scores = [0, 1, 2, 3].map((id) => model.score({ tokens: [...tokens, id], temperature }));
        const ranked = (await Promise.all(scores))
          .map((row, id) => [id, Math.exp(row.at(-1))])
          .sort((a, b) => b[1] - a[1]);
        const nucleus = ranked.filter((_, rank) => sum(ranked.slice(0, rank).map(([, p]) => p)) < topP);
        for (const [id, p] of nucleus) next.set(text + id, (chance * p) / sum(nucleus.map(([, mass]) => mass)));
      }
      exact = next;
    }

    const samples = [];
    await model.sample({ prompt, maxTokens: 1, seed: 0 });
    for (let first = 0; first < SAMPLES; first += 80) {
      const seeds = Array.from({ length: 80 }, (_, i) => first + i);
      samples.push(
        ...(await Promise.all(seeds.map((seed) => model.sample({ prompt, maxTokens: 3, seed, temperature, topP })))),
      );
    }
    const [{ tokens, logprobs }] = samples;
    expect(logprobs).toEqual([...(await model.score({ tokens: [...prompt, ...tokens], temperature }))].slice(1));
    expect(sum(samples.map(({ drafts }) => drafts.accepted[1] ?? 0))).toBeGreaterThan(SAMPLES / 50);
    return misfit(
      samples.map((sample) => sample.tokens.join('')),
      exact,
    );
  }

  test.each([
    ['match', 1],
    ['resample', 0.8],
  ])('fits under %s at top-p %d', async (name, topP) => {
    expect(await misfitUnder(name, topP)).toBeLessThan(1);
  });

  test('does not fit if a rejected token is drawn again from the target, and not from the residual', async () => {
    rule.wrong = true;
    onTestFinished(() => void Object.assign(rule, { wrong: false }));
    expect(await misfitUnder('resample', 0.8)).toBeGreaterThan(1);
  });
});

describe('beside its model', () => {
  test('a draft of the ids 2, 5 and 7 emits 5 for its index 1, after an export too', async () => {
    const runtime = localRuntime({ threads: 1 });
    const target = await randomModel({ vocab_size: 67 });
    const { learner } = await openTrainable({ base: target }, runtime);
    for (let step = 0; step < 10; step++) {
      await learner.accumulate(PROMPTS.map((prompt) => rowOf([...prompt, ...Array(8).fill(5)], prompt.length)));
      await learner.step({ learningRate: 0.05 });
    }
    const weights = { base: target, checkpoint: await learner.save({ directory: join(scratchDirectory(), 'fives') }) };
    const draft = await trainedDraft(runtime, { ...weights, vocabulary: [7, 2, 5] }, 3);
    const exported = join(scratchDirectory(), 'export');
    await runtime.export({ ...weights, directory: exported, draft });

    const request = { prompt: PROMPTS[0], maxTokens: 8, seed: 0, temperature: 0 };
    for (const options of [{ ...weights, draft: { directory: draft } }, { base: exported }]) {
      const { tokens, drafts } = await (await runtime.open(options)).sample(request);
      expect(tokens).toEqual(Array(8).fill(5));
      expect(drafts.accepted).toEqual(drafts.drafted);
    }
    for (const options of [{ draft: false }, { train: 'full' }]) {
      expect(await (await runtime.open({ base: exported, ...options })).sample(request)).not.toHaveProperty('drafts');
    }
  });

  test('a draft for another model or vocabulary is refused by name', async () => {
    const runtime = localRuntime({ threads: 1 });
    const directory = await trainedDraft(runtime, { base }, 0);
    const refusal = (other) => runtime.open({ base: other, draft: { directory } });
    const [twin, wider] = [await randomModel({}), await randomModel({ vocab_size: 70 })];
    await expect(refusal(twin)).rejects.toThrow(`${directory} was made for ${base}, but ${twin} has other weights.`);
    await expect(refusal(wider)).rejects.toThrow(`${wider} has a vocabulary of 70 tokens, not 67.`);
    await expect(runtime.export({ base: twin, directory: join(twin, 'out'), draft: directory })).rejects.toThrow(
      'other weights',
    );
    cpSync(directory, join(twin, 'draft'), { recursive: true });
    await expect(runtime.open({ base: twin })).rejects.toThrow('has other weights');
    await expect(runtime.open({ base, draft: { directory: twin } })).rejects.toThrow('not a draft head that temperkit');
    await expect(runtime.open({ base, draft: { length: 3 } })).rejects.toThrow('has no draft head');
    await expect(runtime.open({ base, draft: { directory, length: 16 } })).rejects.toThrow('length is 16');
    await expect(runtime.open({ base, draft: { directory }, train: 'full' })).rejects.toThrow('cannot go with train');

    const edited = join(scratchDirectory(), 'edited');
    cpSync(base, edited, { recursive: true });
    writeFileSync(join(edited, 'config.json'), JSON.stringify({ ...configOf(base), max_position_embeddings: 9 }));
    const model = await runtime.open({ base: edited, draft: { directory, length: 7 } });
    expect(await model.sample({ prompt: [1, 2], maxTokens: 20, seed: 0 })).toMatchObject({ stopReason: 'context' });
  });
});
