import { at, maskedPositions, type ScoreRequest, sum } from '@temperkit/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { dpo, dpoRows } from './dpo.ts';
import { objectiveGradient } from './objective.ts';
import { sequenceLogprob } from './sequences.ts';

const between = (min: number, max: number) => fc.integer({ min: min * 64, max: max * 64 }).map((n) => n / 64);
const logprob = between(-40, 0);
const references = { referenceChosen: logprob, referenceRejected: logprob };
const level = { chosen: -3, rejected: -5, referenceChosen: -3, referenceRejected: -5, beta: 0.1 };

describe('dpo', () => {
  it('starts at log 2, with half of beta as the weight', () => {
    expect(dpo(level)).toEqual({ loss: Math.LN2, weight: 0.05 });
  });

  it('has the slope of its loss as the weight', () => {
    const inputs = fc.record({ chosen: logprob, rejected: logprob, ...references, beta: between(1 / 64, 2) });
    const property = fc.property(inputs, (input) => {
      const slope = (key: 'chosen' | 'rejected') =>
        (dpo({ ...input, [key]: input[key] + 1e-5 }).loss - dpo({ ...input, [key]: input[key] - 1e-5 }).loss) / 2e-5;
      expect(dpo(input).weight).toBeCloseTo(-slope('chosen'), 6);
      expect(dpo(input).weight).toBeCloseTo(slope('rejected'), 6);
    });
    fc.assert(property, { seed: 1 });
  });

  it('is exact at huge margins', () => {
    expect(dpo({ ...level, chosen: -3 - 1e6, beta: 1 })).toEqual({ loss: 1e6, weight: 1 });
    expect(dpo({ ...level, rejected: -5 - 1e6 })).toEqual({ loss: 0, weight: 0 });
    expect(dpo({ ...level, rejected: -105, beta: 1 }).loss / Math.exp(-100)).toBeCloseTo(1, 12);
  });

  it.each([0, -1, Number.NaN])('refuses a beta of %d', (beta) => {
    expect(() => dpo({ ...level, beta })).toThrow(`beta is ${beta}`);
  });
});

describe('dpoRows', () => {
  /** Its parameters are the log-probabilities themselves, one for each id. */
  const modelOf = (table: number[]) => ({
    score: async ({ tokens, positions = [] }: ScoreRequest) =>
      Float32Array.from(positions, (position) => at(table, at(tokens, position))),
  });
  const sequenceOf = (reply: number[]) => ({ tokens: [0, 1, ...reply], mask: [0, 0, ...reply.map(() => 1)] });

  it('makes a step whose gradient is that of the mean loss, whatever the lengths', async () => {
    const sequence = fc.array(fc.nat(3), { maxLength: 6 }).map(sequenceOf);
    const pairs = fc.array(fc.record({ chosen: sequence, rejected: sequence, ...references }), { minLength: 1 });
    const tables = fc.array(between(-4, 0), { minLength: 4, maxLength: 4 });
    const property = fc.asyncProperty(pairs, tables, fc.nat(3), async (batch, table, id) => {
      const { rows } = await dpoRows(modelOf(table), batch, 0.2);
      const slopes = rows.flatMap(({ tokens, mask, objective }) => {
        const positions = maskedPositions(mask);
        const gradient = objectiveGradient(objective, new Float32Array(positions.length));
        return positions.map((position, i) => (tokens[position] === id ? at(gradient, i) : 0));
      });
      const lossAt = async (by: number) =>
        (await dpoRows(modelOf(table.with(id, at(table, id) + by)), batch, 0.2)).metrics.loss;
      const step = 2 ** -12;
      const expected = ((await lossAt(-step)) - (await lossAt(step))) / (2 * step);
      expect(sum(slopes) / Math.max(slopes.length, 1)).toBeCloseTo(expected, 6);
    });
    await fc.assert(property, { seed: 2 });
  });

  it('measures accuracy against the reference, and counts a tie as wrong', async () => {
    const model = modelOf([-9, -9, -1, -2]);
    const pair = { chosen: sequenceOf([3, 3]), rejected: sequenceOf([2]), referenceRejected: -1 };
    expect(await sequenceLogprob(model, pair.chosen)).toBe(-4);
    const pairs = [-10, -4, -3, -5].map((referenceChosen) => ({ ...pair, referenceChosen }));
    expect((await dpoRows(model, pairs, 0.5)).metrics).toMatchObject({ accuracy: 0.5, margin: 0.75 });
  });
});
