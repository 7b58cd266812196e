import { createRandom, randomNormal } from '@temperkit/core';
import { expect, it } from 'vitest';
import { fakeQuantize, straightThrough } from './index.ts';

const values = [7.5, -6.5, 6, 0.3, ...Array(28).fill(0)];
const gradient = values.map((_, i) => i + 1);

it('passes the gradient through unchanged', () => {
  expect([...straightThrough(values, gradient, { scaleRule: 'floor' })]).toEqual(gradient);
});

it('can stop the gradient where the rule saturates', () => {
  const under = (scaleRule) => [...straightThrough(values, gradient, { scaleRule, saturated: 'zero' })];
  expect(under('floor')).toEqual([0, 0, ...gradient.slice(2)]);
  expect(under('rceil')).toEqual(gradient);
});

it('names a tensor whose gradient has another length', () => {
  expect(() => straightThrough(values, [1], { name: 'up' })).toThrow('"up" has 32 values, but its gradient has 1');
});

it('trains a linear layer to under half the loss of quantising it afterwards', () => {
  // 64 inputs that span 8 dimensions, so that one weight can make up for the rounding of another.
  const random = createRandom(1);
  const vector = () => Float32Array.from({ length: 64 }, () => randomNormal(random));
  const inputs = Array.from({ length: 8 }, vector);
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  let [afterwards, aware] = [0, 0];
  for (let output = 0; output < 16; output++) {
    const ideal = vector();
    const residuals = (weights) => inputs.map((input) => dot(input, weights) - dot(input, ideal));
    const loss = (weights) => residuals(weights).reduce((sum, residual) => sum + residual ** 2, 0);
    let masters = ideal;
    for (let step = 0; step < 100; step++) {
      const errors = residuals(fakeQuantize(masters));
      const slopes = ideal.map((_, i) => errors.reduce((sum, error, row) => sum + error * inputs[row][i], 0));
      const passed = straightThrough(masters, slopes);
      masters = masters.map((master, i) => master - 0.002 * (1 - step / 100) * passed[i]);
    }
    afterwards += loss(fakeQuantize(ideal));
    aware += loss(fakeQuantize(masters));
  }
  expect(aware).toBeLessThan(afterwards / 2);
});
