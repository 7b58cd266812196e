/** On a simulated clock, where a plain step costs 1. */
import { createRandom } from '@temperkit/core';
import { expect, it } from 'vitest';
import { adaptiveLength } from './index.ts';

const linear = (slope: number) => (length: number) => 1 + slope * length;
const stepped = (length: number) => (length === 0 ? 1 : 1.8 + 0.05 * length);

/** The cost of a token. Measured costs are off by up to 10%, and one round in 100 is paused. */
function simulate(lengths, acceptance: number, costOf, tokens = 3000, seed = 1) {
  const random = createRandom(seed);
  let [emitted, total] = [0, 0];
  while (emitted < tokens) {
    const drafted = lengths.next();
    let accepted = 0;
    while (accepted < drafted && random() < acceptance) accepted++;
    const pause = random() < 0.01 ? 20 : 0;
    lengths.record({ drafted, accepted, cost: costOf(drafted) * (0.9 + 0.2 * random()) + pause });
    emitted += accepted + 1;
    total += costOf(drafted);
  }
  return total / emitted;
}

const bestFixed = (acceptance: number, costOf) =>
  Math.min(...Array.from({ length: 8 }, (_, k) => (costOf(k) * (1 - acceptance)) / (1 - acceptance ** (k + 1))));

it.each([0.02, 0.1, 0.3, 1])('loses under 5%% to a useless draft that costs %d a token', (slope) => {
  for (const seed of [1, 2, 3]) expect(simulate(adaptiveLength(), 0, linear(slope), 1500, seed)).toBeLessThan(1.05);
});

it.each([
  [0.9, linear(0.05)],
  [0.8, linear(0.3)],
  [0.6, linear(0.15)],
  [0.2, linear(0.3)],
  [0.75, stepped],
  [0.3, stepped],
])('comes within 10%% of the best fixed length at acceptance %d', (acceptance, costOf) => {
  expect(simulate(adaptiveLength(), acceptance, costOf)).toBeLessThan(1.1 * bestFixed(acceptance, costOf));
});

it('follows a draft that turns useful, and useless again', () => {
  const lengths = adaptiveLength();
  const costOf = linear(0.15);
  simulate(lengths, 0, costOf);
  expect(simulate(lengths, 0.85, costOf)).toBeLessThan(1.25 * bestFixed(0.85, costOf));
  simulate(lengths, 0, costOf, 500);
  expect(simulate(lengths, 0, costOf)).toBeLessThan(1.05);
});

it('drafts for one sequence, and not for a batch that is bound by arithmetic', () => {
  const [lengths, random] = [adaptiveLength(), createRandom(1)];
  /** A step waits on memory up to 6 rows. Returns the cost of a token over that of plain decoding. */
  const decode = (sequences: number, rounds: number) => {
    const costOf = (drafted: number) => Math.max(1, (sequences * (drafted + 1)) / 6) + 0.04 * drafted;
    let [emitted, total] = [0, 0];
    for (let round = 0; round < rounds; round++) {
      const drafted = lengths.next(sequences);
      const accepted = Array.from({ length: sequences }, () =>
        Math.min(drafted, Math.floor(Math.log(1 - random()) / Math.log(0.75))),
      );
      lengths.record({ drafted, accepted, cost: costOf(drafted) * (0.95 + 0.1 * random()) });
      emitted += accepted.reduce((sum, count) => sum + count + 1, 0);
      total += costOf(drafted);
    }
    return total / emitted / (costOf(0) / sequences);
  };
  expect(decode(1, 200)).toBeLessThan(0.45);
  expect(decode(2, 200)).toBeLessThan(0.55);
  expect(decode(32, 100)).toBeLessThan(1.05);
  expect(decode(1, 20)).toBeLessThan(0.45);
});

it('pays for catching up out of the time for trials', () => {
  const [lengths, costOf] = [adaptiveLength(), linear(0.2)];
  let [total, unread] = [0, 0];
  for (let token = 0; token < 3000; token++) {
    // A prompt of 80 tokens before each reply of 30, which the head reads when it next drafts.
    unread = token % 30 === 0 ? 80 : unread + 1;
    const drafted = lengths.next();
    const setupCost = drafted > 0 ? 0.02 * unread : 0;
    if (drafted > 0) unread = 0;
    lengths.record({ drafted, accepted: 0, cost: costOf(drafted), setupCost });
    total += costOf(drafted) + setupCost;
  }
  expect(total / 3000).toBeLessThan(1.03);
});

it('is not misled by a slow first round', () => {
  const lengths = adaptiveLength();
  lengths.record({ drafted: 0, accepted: 0, cost: 500 });
  expect(simulate(lengths, 0, linear(0.3), 1500)).toBeLessThan(1.05);
});

it('never drafts with a max of 0, and refuses nonsense', () => {
  expect(simulate(adaptiveLength({ max: 0 }), 1, linear(1), 50)).toBe(1);
  expect(() => adaptiveLength({ max: -1 })).toThrow('max is -1');
  expect(() => adaptiveLength({ exploration: 2 })).toThrow('exploration is 2');
  expect(() => adaptiveLength().record({ drafted: 2, accepted: 3, cost: 1 })).toThrow('cannot accept 3 of 2');
});
