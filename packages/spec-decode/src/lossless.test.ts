/** Whole samples from the loop, against the target's exact distribution over sequences. */

import { misfit } from '@temperkit/core/testing';
import { expect, it, vi } from 'vitest';
import { residual } from './accept.ts';
import { createSpeculativeSampler, draftVocabulary, functionModel, modelDrafter, promptLookup } from './index.ts';
import { hashedLogits } from './testing/models.ts';

vi.mock(import('./accept.ts'), async (original) => {
  const actual = await original();
  return { ...actual, residual: vi.fn(actual.residual) };
});

const SAMPLES = 1500;
const prompt = [0, 1, 2, 0, 1];
const maxTokens = 4;
const logits = hashedLogits(3);
const noisy = hashedLogits(3, 1.5);
const target = functionModel({ name: 'target', vocabularySize: 3, logits });
const small = modelDrafter(functionModel({ name: 'small', vocabularySize: 3, logits: noisy }));
const reduced = modelDrafter(
  functionModel({ name: 'reduced', vocabularySize: 2, logits: (tokens) => noisy(tokens).slice(1) }),
  { vocabulary: draftVocabulary([1, 2], 3) },
);

/** Written out again, to share nothing with the code under test. */
function exactDistribution({ temperature = 1, topP = 1, stop = [] }) {
  const exact = new Map<string, number>();
  const visit = (output: number[], probability: number) => {
    if (output.length === maxTokens || stop.includes(output.at(-1))) return exact.set(output.join(), probability);
    const sum = (values) => values.reduce((a, b) => a + b, 0);
    const masses = logits([...prompt, ...output]).map((logit) => Math.exp(logit / temperature));
    const kept = masses.map((mass) => (sum(masses.filter((other) => other > mass)) < topP * sum(masses) ? mass : 0));
    for (const [id, mass] of kept.entries()) visit([...output, id], (probability * mass) / sum(kept));
  };
  visit([], 1);
  return exact;
}

async function misfitOf(drafter, settings, draftLength = 2) {
  const sampler = createSpeculativeSampler({ target, drafter, draftLength, now: () => 0 });
  const outcomes: string[] = [];
  let [drafted, accepted] = [0, 0];
  for (let seed = 0; seed < SAMPLES; seed++) {
    const sample = await sampler.sample({ prompt, maxTokens, seed, ...settings });
    outcomes.push(sample.tokens.join());
    drafted += sample.drafted[0] ?? 0;
    accepted += sample.accepted[0] ?? 0;
  }
  // Both branches of the rule must have been taken often.
  expect(Math.min(accepted, drafted - accepted)).toBeGreaterThan(SAMPLES / 10);
  return misfit(outcomes, exactDistribution(settings));
}

it.each(
  [
    ['a model', small, {}],
    ['a model', small, { temperature: 0.6 }],
    ['a model', small, { temperature: 1.5, topP: 0.8 }],
    ['a model', small, { stop: [1] }],
    ['a reduced vocabulary', reduced, {}],
    ['prompt lookup', promptLookup({ minMatch: 1 }), { topP: 0.9 }],
  ].map(([name, drafter, settings]) => [name, settings, drafter]),
)('fits the target with %s under %j', async (_, settings, drafter) => {
  expect(await misfitOf(drafter, settings)).toBeLessThan(1);
});

it('fits the target when the length follows earlier rounds', async () => {
  let length = 1;
  const record = ({ drafted, accepted }) => {
    length = accepted === drafted ? 2 : 1;
  };
  expect(await misfitOf(small, {}, { next: () => length, record })).toBeLessThan(1);
});

it.each([
  ['p', (p) => p],
  ['|p − q|', (p, q) => p.map((mass, id) => Math.abs(mass - q[id]))],
])('does not fit once the residual is replaced by %s', async (_, wrong) => {
  await vi.mocked(residual).withImplementation(wrong, async () => {
    expect(await misfitOf(small, {})).toBeGreaterThan(2);
  });
});
