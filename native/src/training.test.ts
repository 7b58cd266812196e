import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRECISION } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { createDevice } from './device.ts';
import { normals, relativeError, relativeGap, testDevice } from './testing/buffers.ts';
import { packed, product } from './testing/matrices.ts';
import { SLOT } from './training-methods.ts';

const size = (max) => fc.integer({ min: 1, max });
const entries = (values, width) => (row, column) => values[row * width + column];
const flipped = (values, width) => (column, row) => values[row * width + column];

function hasBackward16(isa) {
  const device = createDevice({ isa });
  const favors = device.hasBackward16();
  device.close();
  return favors;
}

describe.each(describeCpu().supported.filter(hasBackward16))('in 16 bits, on %s', (isa) => {
  test('both backward products match f64 to its rounding', () => {
    const device = testDevice({ isa });
    const property = fc.property(size(40), size(100), size(70), (rows, outputs, inputs) => {
      const { matrix, inference } = packed(device, PRECISION.bf16, outputs, inputs);
      const [x, dy, before] = [normals(2, rows * inputs), normals(3, rows * outputs), normals(4, outputs * inputs)];
      const [dx, dw] = [device.blank(rows * inputs), device.upload(before)];
      device.inputGrad16(...matrix, rows, dx, device.upload(dy));
      device.weightGrad16(outputs, inputs, rows, dw, device.upload(dy), device.upload(x));
      const exactDx = product(rows, inputs, outputs, entries(dy, outputs), entries(inference, inputs));
      const exactDw = product(outputs, inputs, rows, flipped(dy, outputs), entries(x, inputs)).map(
        (sum, i) => sum + before[i],
      );
      expect(relativeGap(device.download(dx, rows * inputs), exactDx)).toBeLessThan(2 ** -7);
      expect(relativeGap(device.download(dw, outputs * inputs), exactDw)).toBeLessThan(2 ** -7);
    });
    fc.assert(property, {
      seed: 1,
      numRuns: 30,
      examples: [
        [1101, 5, 9],
        [3, 1100, 40],
        [150, 140, 33],
      ],
    });
  });

  test('each row of a gradient keeps its precision beside far larger ones, and what is not finite shows', () => {
    const device = testDevice({ isa });
    const [rows, outputs, inputs] = [300, 37, 40];
    const x = normals(1, rows * inputs).map((value, i) => (i === 45 ? 1e3 : value));
    const dy = normals(2, rows * outputs).map((value, i) => (i % outputs ? value * 10 ** (6 - (i % outputs) / 2) : 0));
    const gradientOf = (values) => {
      const dw = device.upload(new Float32Array(outputs * inputs));
      device.weightGrad16(outputs, inputs, rows, dw, device.upload(values), device.upload(x));
      const sums = device.download(dw, outputs * inputs);
      return Array.from({ length: outputs }, (_, row) => sums.subarray(row * inputs, (row + 1) * inputs));
    };
    const exact = product(outputs, inputs, rows, flipped(dy, outputs), entries(x, inputs));
    const [zeros, ...others] = gradientOf(dy);
    expect(zeros.every((sum) => sum === 0)).toBe(true);
    for (const [i, sums] of others.entries()) {
      expect(relativeError(sums, exact.slice((i + 1) * inputs, (i + 2) * inputs))).toBeLessThan(2 ** -7);
    }
    for (const broken of [Number.NaN, Number.POSITIVE_INFINITY]) {
      const finite = gradientOf(dy.with(outputs + 3, broken)).map((sums) => sums.some(Number.isFinite));
      expect(finite).toEqual(finite.map((_, row) => row !== 3));
    }
  });

  test.each([
    [3, 1, 32, 301, undefined],
    [2, 2, 64, 37, undefined],
    [5, 1, 32, 150, undefined],
    [3, 1, 32, 301, 139],
  ])(
    "attention's gradient is that of f32, with %d queries, %d keys of %d, %d tokens and the window %s",
    (queries, keys, width, tokens, window) => {
      const device = testDevice({ isa });
      const parents = Int32Array.from({ length: tokens }, (_, row) => (row === 201 ? 130 : row - 1));
      const [layout, floats] = [[queries, keys, width, parents], tokens * (queries + 2 * keys) * width];
      const [qkv, dy] = [normals(1, floats), normals(2, tokens * queries * width)].map(device.upload);
      const [y, logSums] = [device.blank(tokens * queries * width), device.blank(tokens * queries)];
      device.attention(...layout, y, logSums, qkv, window);
      const gradients = [device.attentionGrad16, device.attentionGrad].map((kernel) => {
        const out = device.blank(floats);
        kernel(...layout, out, dy, y, logSums, qkv, window);
        return device.download(out, floats);
      });
      expect(relativeError(...gradients)).toBeLessThan(2 ** -8);
    },
  );
});

describe.each(describeCpu().supported)('%s', (isa) => {
  test('an adapter matches f64, forwards and backwards', () => {
    const device = testDevice({ isa });
    const lines = size(6).map((count) => 16 * count);
    const property = fc.property(size(60), lines, lines, size(40), (rows, outputs, inputs, rank) => {
      const down = packed(device, PRECISION.f32, rank, inputs);
      const up = packed(device, PRECISION.f32, outputs, rank, normals(2, outputs * rank));
      const [x, dy] = [normals(3, rows * inputs), normals(4, rows * outputs)];
      const halved = (sums) => sums.map((sum) => sum / 2);
      const narrow = halved(product(rows, rank, inputs, entries(x, inputs), flipped(down.values, inputs)));
      const dNarrow = halved(product(rows, rank, outputs, entries(dy, outputs), entries(up.values, rank)));
      const added = [
        product(rows, outputs, rank, entries(narrow, rank), flipped(up.values, rank)),
        product(rows, inputs, rank, entries(dNarrow, rank), entries(down.values, inputs)),
        product(rank, inputs, rows, flipped(dNarrow, rank), entries(x, inputs)),
        product(outputs, rank, rows, flipped(dy, outputs), entries(narrow, rank)),
      ];
      const buffers = added.map((sums) => device.upload(sums.map(() => 1)));
      const [adapter, kept] = [
        [...down.matrix, ...up.matrix, 0.5, rows],
        device.blank(rows * Math.ceil(rank / 16) * 16),
      ];
      device.addAdapter(...adapter, buffers[0], kept, device.upload(x));
      device.addAdapterGrad(...adapter, ...buffers.slice(1), device.upload(dy), kept, device.upload(x));
      for (const [i, sums] of added.entries()) {
        expect(
          relativeGap(
            device.download(buffers[i], sums.length),
            sums.map((sum) => sum + 1),
          ),
        ).toBeLessThan(1e-5);
      }
    });
    fc.assert(property, {
      seed: 1,
      numRuns: 15,
      examples: [
        [1100, 16, 32, 3],
        [1, 160, 16, 16],
      ],
    });
  });

  const [ROWS, COLUMNS] = [45, 64];
  const COUNT = ROWS * COLUMNS;

  function compact(device, masters) {
    const { matrix } = packed(device, PRECISION.bf16, ROWS, COLUMNS);
    const state = Object.values(SLOT).map((slot) =>
      device.upload(new Float32Array(device.compactFloats(ROWS, COLUMNS, slot))),
    );
    const write = (slot, values) => device.writeCompact(...matrix, 0, ROWS, slot, state[slot], device.upload(values));
    const read = (slot, out = device.blank(COUNT)) => {
      device.readCompact(...matrix, 0, ROWS, slot, state[slot], out);
      return device.download(out, COUNT);
    };
    write(SLOT.master, masters);
    return { matrix, state, write, read };
  }

  test('compact masters are exact, and moments that were read are written back unchanged', () => {
    const device = testDevice({ isa });
    const values = normals(1, COUNT).map((value, i) => (i % 7 ? value * 10 ** -(i % 13) : 0));
    const { read, write } = compact(device, values);
    expect(read(SLOT.master)).toEqual(values);
    for (const [slot, moments] of [
      [SLOT.mean, values],
      [SLOT.variance, values.map(Math.abs)],
    ]) {
      write(slot, moments);
      const once = read(slot);
      expect(relativeError(once, moments)).toBeLessThan(2 ** -4);
      write(slot, once);
      expect(read(slot)).toEqual(once);
    }
    expect([...read(SLOT.variance)].map((value) => value > 0)).toEqual([...values].map((value) => value !== 0));
  });

  test.each([0.95, 0.999])('compact AdamW follows AdamW in f32 while gradients shrink, at a β₂ of %d', (beta2) => {
    const device = testDevice({ isa });
    const zeros = () => device.upload(new Float32Array(COUNT));
    const [ours, exact] = [compact(device, new Float32Array(COUNT)), [zeros(), zeros(), zeros()]];
    const drift = normals(0, COUNT);
    for (let step = 1; step <= 80; step++) {
      const settings = Float32Array.of(1e-3, 0.9, beta2, 1e-12, 0, 1, 1 - 0.9 ** step, 1 - beta2 ** step);
      const gradient = normals(step, COUNT).map((noise, i) => (drift[i] + noise) * 10 ** -(i % 4) * 0.97 ** step);
      const spent = device.upload(gradient);
      device.compactAdamw(...ours.matrix, settings, step, ...ours.state, spent);
      device.adamw(COUNT, settings, ...exact, device.upload(gradient));
      expect(device.sumOfSquares(COUNT, spent)).toBe(0);
    }
    expect(relativeError(ours.read(SLOT.master), device.download(exact[0], COUNT))).toBeLessThan(0.07);
    const total = (values) => values.reduce((sum, value) => sum + value);
    expect(total(ours.read(SLOT.variance)) / total(device.download(exact[2], COUNT))).toBeCloseTo(1, 1);
  });
});
