import { uniformAt } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import {
  createSpeculativeSampler,
  functionModel,
  modelDrafter,
  promptLookup,
  sampleFrom,
  samplingDistribution,
} from './index.ts';
import { hashedLogits } from './testing/models.ts';

const logits = hashedLogits(5);
const modelOf = (name, noise, more = {}) =>
  functionModel({ name, vocabularySize: 5, logits: hashedLogits(5, noise), ...more });
const target = modelOf('big', 0);
const perfect = modelDrafter(modelOf('twin', 0));
const scripted = (proposal) => ({ name: 'scripted', open: () => ({ propose: () => proposal }) });
const request = { prompt: [1, 2], maxTokens: 12, seed: 1, temperature: 0 };

/** One token at a time, with no cache and no draft. */
function plain({ prompt, maxTokens, seed, temperature, topP, stop = [] }, contextLength = Infinity) {
  const sample = { tokens: [], logprobs: [] };
  while (true) {
    const text = [...prompt, ...sample.tokens];
    if (sample.tokens.length >= maxTokens) return { ...sample, stopReason: 'length' };
    if (text.length >= contextLength) return { ...sample, stopReason: 'context' };
    const row = logits(text);
    const token =
      temperature === 0
        ? row.indexOf(Math.max(...row))
        : sampleFrom(samplingDistribution(row, { temperature, topP }), uniformAt(seed, text.length));
    sample.tokens.push(token);
    sample.logprobs.push(expect.closeTo(logprobOf(text, token, temperature || 1), 10));
    if (stop.includes(token)) return { ...sample, stopReason: 'stop' };
  }
}

function logprobOf(text, token, temperature) {
  const masses = logits(text).map((logit) => Math.exp(logit / temperature));
  return Math.log(masses[token] / masses.reduce((a, b) => a + b));
}

/** A model whose sequences answer asynchronously, start with `cached` tokens of the prompt, and can be inspected. */
function watched(model, cached = 0) {
  const state = { held: [], fed: 0, closed: 0 };
  const open = (prompt) => {
    state.held = prompt.slice(0, cached);
    return {
      get length() {
        return state.held.length;
      },
      async extend(tokens, rows) {
        state.fed += tokens.length;
        state.held.push(...tokens);
        return model.open([]).extend(state.held, rows);
      },
      async truncate(length) {
        state.held.length = length;
      },
      close: async () => void state.closed++,
    };
  };
  return { ...model, open, state };
}

const requests = fc.record({
  prompt: fc.array(fc.nat(4), { minLength: 1, maxLength: 8 }),
  maxTokens: fc.nat(20),
  seed: fc.nat(),
  stop: fc.array(fc.nat(4), { maxLength: 1 }),
});
const lengths = fc.option(fc.nat(8), { nil: undefined });
const counter = () => {
  let time = 0;
  return () => time++;
};

describe('the loop', () => {
  it('equals plain greedy decoding, through stop tokens and limits, for any draft', async () => {
    const drafters = fc.constantFrom(
      perfect,
      modelDrafter(modelOf('fair', 0.5)),
      modelDrafter(modelOf('useless', 100)),
      modelDrafter(watched(modelOf('short', 0.3, { contextLength: 9 }), 99)),
      promptLookup({ minMatch: 1 }),
    );
    const contexts = fc.integer({ min: 6, max: 40 });
    const property = fc.asyncProperty(
      requests,
      drafters,
      lengths,
      contexts,
      fc.nat(8),
      async (base, drafter, draftLength, contextLength, cached) => {
        const model = watched({ ...target, contextLength }, cached);
        const sampler = createSpeculativeSampler({ target: model, drafter, draftLength, now: counter() });
        const greedy = { ...base, temperature: 0 };
        const sample = await sampler.sample(greedy);
        expect(sample).toMatchObject(plain(greedy, contextLength));
        const { held, closed } = model.state;
        expect(held).toEqual([...base.prompt, ...sample.tokens].slice(0, held.length));
        expect(closed).toBe(Math.min(1, sample.passes));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('equals plain sampling, seed for seed, with prompt lookup', async () => {
    const property = fc.asyncProperty(requests, lengths, async (base, draftLength) => {
      const drafter = promptLookup({ minMatch: 1 });
      const sampler = createSpeculativeSampler({ target, drafter, draftLength, now: counter() });
      const sampled = { ...base, temperature: 0.8, topP: 0.9 };
      expect(await sampler.sample(sampled)).toMatchObject(plain(sampled));
    });
    await fc.assert(property, { seed: 2 });
  });

  it("reports the target's log-probabilities and version, not the draft's", async () => {
    const drafter = modelDrafter(modelOf('fair', 0.5));
    const sampler = createSpeculativeSampler({ target: { ...target, version: 3 }, drafter, draftLength: 3 });
    const { tokens, logprobs, versions } = await sampler.sample({ ...request, temperature: 0.7, topP: 0.8 });
    const expected = tokens.map((token, i) => logprobOf([1, 2, ...tokens.slice(0, i)], token, 0.7));
    expect(logprobs).toEqual(expected.map((value) => expect.closeTo(value, 10)));
    expect(versions).toEqual(Array(12).fill(3));
  });

  it.each([0, 1])('needs one pass per round, and feeds no token twice, at temperature %d', async (temperature) => {
    const [big, small] = [watched(target), watched(modelOf('twin', 0))];
    const sampler = createSpeculativeSampler({ target: big, drafter: modelDrafter(small), draftLength: 3 });
    const sample = await sampler.sample({ ...request, temperature });
    expect(sample).toMatchObject({ passes: 4, drafted: [3, 3, 2], accepted: [3, 3, 2] });
    expect([big.state.fed, small.state.fed, small.state.closed]).toEqual([13, 12, 1]);
  });

  it("hands a drafter the target's sequence, one token behind", async () => {
    const gaps = [];
    const open = (sequence) => ({
      propose({ tokens, count }) {
        gaps.push(tokens.length - sequence.length);
        return { tokens: Array(count).fill(2) };
      },
    });
    await createSpeculativeSampler({ target, drafter: { name: 'head', open }, draftLength: 3 }).sample(request);
    expect(new Set(gaps)).toEqual(new Set([1]));
  });

  it('stops drafting when the measured cost says so', async () => {
    const costPerToken = async (noise) => {
      let time = 0;
      const timed = (cost, model) => ({
        ...model,
        open: () => {
          const sequence = model.open([]);
          const { extend } = sequence;
          sequence.extend = (tokens, rows) => {
            time += cost;
            return extend(tokens, rows);
          };
          return sequence;
        },
      });
      const counting = (name, step) =>
        functionModel({
          name,
          vocabularySize: 5,
          logits: (text) => [0, 1, 2, 3, 4].map((id) => +(id === (text.at(-1) + step) % 5)),
        });
      const drafter = modelDrafter(timed(0.2, counting('small', 1 + noise)));
      const sampler = createSpeculativeSampler({ target: timed(1, counting('big', 1)), drafter, now: () => time });
      await sampler.sample({ ...request, maxTokens: 500 });
      return time / 500;
    };
    expect(await costPerToken(0)).toBeLessThan(0.35);
    expect(await costPerToken(1)).toBeLessThan(1.05);
  });

  it('keeps concurrent requests apart', async () => {
    const sampler = createSpeculativeSampler({ target, drafter: modelDrafter(modelOf('fair', 0.5)), draftLength: 3 });
    const all = [[0], [1], [2, 3]].map((prompt) => ({ ...request, prompt }));
    expect(await Promise.all(all.map(sampler.sample))).toMatchObject(all.map((one) => plain(one)));
  });

  it('returns what it has when aborted inside a draft, and can be continued', async () => {
    const model = watched(target);
    const sampler = createSpeculativeSampler({ target: model, drafter: perfect, draftLength: 7 });
    const controller = new AbortController();
    const seen = [];
    const onToken = (token) => seen.push(token) === 3 && controller.abort();
    const first = await sampler.sample({ ...request, signal: controller.signal, onToken });
    expect(first).toMatchObject({ tokens: seen, stopReason: 'aborted' });
    expect(model.state.held).toEqual([1, 2, ...seen]);
    const rest = await sampler.sample({ ...request, prompt: [1, 2, ...seen], maxTokens: 9 });
    expect([...seen, ...rest.tokens]).toEqual(plain(request).tokens);
    expect(await sampler.sample({ ...request, signal: controller.signal })).toMatchObject({ tokens: [], passes: 0 });
  });
});

describe('refusals', () => {
  it('names a draft for another vocabulary or another model', () => {
    const wide = modelDrafter(modelOf('wide', 0, { vocabularySize: 6 }));
    expect(() => createSpeculativeSampler({ target, drafter: wide })).toThrow(
      'The draft "wide" was made for a model with vocabularySize 6, but the target "big" has 5',
    );
    const drafter = modelDrafter(modelOf('head', 0), { madeFor: { name: 'base', fingerprint: 'aa' } });
    expect(() => createSpeculativeSampler({ target: { ...target, fingerprint: 'bb' }, drafter })).toThrow(
      'The draft "head" was made for "base" with fingerprint aa, but the target "big" has bb',
    );
    expect(() => createSpeculativeSampler({ target: { ...target, fingerprint: 'aa' }, drafter })).not.toThrow();
  });

  it.each([
    [{ tokens: [5] }, '"scripted": tokens[0] is 5'],
    [{ tokens: [1, 1, 1] }, '"scripted" proposed 3 tokens, but was asked for at most 2'],
    [{ tokens: [1], rows: [] }, '"scripted": there are 0 rows for 1 tokens'],
    [{ tokens: [1], rows: [[1, 0, 0, 0, 0]] }, '"scripted": rows[0] gives its token, 1, probability 0'],
  ])('names a draft that proposes %j, and closes the sequence', async (proposal, message) => {
    const model = watched(target);
    const sampler = createSpeculativeSampler({ target: model, drafter: scripted(proposal), draftLength: 2 });
    await expect(sampler.sample(request)).rejects.toThrow(message);
    expect(model.state.closed).toBe(1);
  });

  it('names a target that gives rows of another width', async () => {
    const sampler = createSpeculativeSampler({ target: { ...target, vocabularySize: 6 }, drafter: promptLookup() });
    await expect(sampler.sample(request)).rejects.toThrow(
      '"big" was asked for 1 rows of 6 logits, but returned rows of [5]',
    );
  });

  it.each([
    [{ prompt: [] }, 'prompt is empty'],
    [{ prompt: [0, 7] }, 'prompt[1] is 7'],
    [{ maxTokens: 1.5 }, 'maxTokens is 1.5'],
    [{ seed: undefined }, 'seed is undefined'],
    [{ temperature: -1 }, 'temperature is -1'],
    [{ topP: 0 }, 'topP is 0'],
  ])('refuses the request %j before it opens anything', async (change, message) => {
    const open = vi.fn();
    const sampler = createSpeculativeSampler({ target: { ...target, open }, drafter: perfect });
    await expect(sampler.sample({ ...request, ...change })).rejects.toThrow(message);
    expect(open).not.toHaveBeenCalled();
  });
});
