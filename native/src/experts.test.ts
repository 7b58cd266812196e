import { createRandom, randomInt } from '@temperkit/core';
import { describe, expect, test } from 'vitest';
import { PRECISION } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { SCORING } from './expert-methods.ts';
import { normals, relativeGap, testDevice } from './testing/buffers.ts';

const EXPERTS = 4;

function packed(device, precision, outputs, inputs, values) {
  const matrix = [device.blank(device.packedFloats(precision, outputs, inputs)), precision, outputs, inputs];
  if (precision === PRECISION.mxfp4) device.quantize(...matrix, 0, outputs, 0, device.upload(values));
  else device.pack(...matrix, 0, outputs, device.upload(values));
  return matrix;
}

const bytes = (values) => Buffer.from(values.buffer, values.byteOffset, values.byteLength);

describe.each(describeCpu().supported)('%s', (isa) => {
  // Experts of whole panels take the products for small matrices, and the others share panels with their neighbours.
  test.each([
    ['f32', 64, 32],
    ['bf16', 32, 64],
    ['mxfp4', 64, 64],
    ['bf16', 41, 7],
    ['mxfp4', 19, 32],
  ])("%s experts of %i by %i give each slot its own expert's bits, on any threads", (name, outputs, inputs) => {
    const random = createRandom(outputs);
    // One expert has more slots than a task takes, one has few, and one none.
    const choices = Int32Array.from({ length: 460 }, (_, slot) =>
      slot % 150 === 1 ? 0 : randomInt(random, 0, 9) ? 1 : 3,
    );
    const [slots, size] = [choices.length, outputs * inputs];
    const [values, x, dy] = [normals(1, EXPERTS * size), normals(2, (slots / 2) * inputs), normals(3, slots * outputs)];
    const run = (device) => {
      const stack = packed(device, PRECISION[name], EXPERTS * outputs, inputs, values);
      const [y, dx, dw] = [device.blank(dy.length), device.blank(x.length), device.upload(values)];
      device.expertLinear(...stack, EXPERTS, 2, choices, y, device.upload(x), device.upload(dy));
      device.expertLinearInputGrad(...stack, EXPERTS, 2, choices, dx, device.upload(dy));
      device.expertLinearWeightGrad(...stack.slice(2), EXPERTS, 2, choices, dw, device.upload(dy), device.upload(x));
      return [device.download(y, dy.length), device.download(dx, x.length), device.download(dw, values.length)];
    };
    const device = testDevice({ isa, threads: 1 });
    const [y, dx, dw] = run(device);
    expect(
      Buffer.concat(run(testDevice({ isa, threads: 3 })).map(bytes)).equals(Buffer.concat([y, dx, dw].map(bytes))),
    ).toBe(true);

    const matrices = Array.from({ length: EXPERTS }, (_, expert) =>
      packed(device, PRECISION[name], outputs, inputs, values.subarray(expert * size, (expert + 1) * size)),
    );
    const inference = matrices.map((matrix) => {
      const rows = device.blank(size);
      device.unpack(...matrix, Int32Array.from(Array(outputs).keys()), rows);
      return device.download(rows, size);
    });
    const expected = { y: new Float32Array(y.length), dx: new Float64Array(dx.length), dw: Float64Array.from(values) };
    const [input, addend, output] = [device.blank(inputs), device.blank(outputs), device.blank(outputs)];
    for (const [slot, expert] of choices.entries()) {
      const [from, to] = [Math.floor(slot / 2) * inputs, slot * outputs];
      device.write(0, x.subarray(from, from + inputs), input);
      device.write(0, dy.subarray(to, to + outputs), addend);
      device.linear(...matrices[expert], 1, output, input, addend, 0);
      device.read(0, expected.y.subarray(to, to + outputs), output);
      for (let o = 0; o < outputs; o++) {
        for (let i = 0; i < inputs; i++) {
          expected.dx[from + i] += dy[to + o] * inference[expert][o * inputs + i];
          expected.dw[expert * size + o * inputs + i] += dy[to + o] * x[from + i];
        }
      }
    }
    expect(bytes(y).equals(bytes(expected.y))).toBe(true);
    expect(relativeGap(dx, expected.dx)).toBeLessThan(1e-5);
    expect(relativeGap(dw, expected.dw)).toBeLessThan(1e-5);
  });

  function route(logits, { chosen = 2, groups = 1, chosenGroups = 1, scoring = 'sigmoid', bias } = {}) {
    const device = testDevice({ isa });
    const [choices, weights] = [new Int32Array(chosen), device.blank(chosen)];
    const rule = [logits.length, chosen, groups, chosenGroups, SCORING[scoring], 1, 1];
    device.route(...rule, 1, choices, weights, device.upload(logits), bias ? device.upload(bias) : 0);
    return { choices: [...choices], weights: [...device.download(weights, chosen)] };
  }

  test('ties go to the lower expert, and to the lower group', () => {
    expect(route([0, 1, 1, 0, 1], { scoring: 'softmax' })).toEqual({ choices: [1, 2], weights: [0.5, 0.5] });
    expect(route(Array(40).fill(0), { chosen: 3 }).choices).toEqual([0, 1, 2]);
    expect(route([0, 0, 0, 1, 1, 0], { groups: 3 }).choices).toEqual([3, 2]);
  });

  test('the bias moves the choice but not the weights, and a group is worth its two best', () => {
    expect(route([3, 0, 2, 0], { bias: [0, 1, 0, 2] })).toEqual({ choices: [3, 1], weights: [0.5, 0.5] });
    expect(route([9, -9, -9, 1, 2, -9], { groups: 2 }).choices).toEqual([4, 3]);
    // Even at a negative score, an expert of the chosen group beats those outside it.
    expect(route([0, 0, 1, 1], { groups: 2, bias: [-5, -5, -5, -5] }).choices).toEqual([2, 3]);
  });

  test('scores that underflow give weights of 0, and NaNs still give distinct experts', () => {
    expect(route([-200, -200, -200]).weights.every((weight) => weight >= 0 && weight < 1e-12)).toBe(true);
    expect(route([0, Number.NaN, 1], { scoring: 'softmax' })).toEqual({
      choices: [0, 1],
      weights: [Number.NaN, Number.NaN],
    });
  });
});
