import { createRandom, randomInt } from '@temperkit/core';
import { describe, expect, test } from 'vitest';
import { describeCpu } from './cpu.ts';
import { createDevice } from './device.ts';
import { normals, testDevice } from './testing/buffers.ts';

/** One valid call of every method. `b` makes a buffer of exactly that many floats. */
function validCalls(device, b) {
  const [i32, f32] = [(...values) => Int32Array.from(values), (...values) => Float32Array.from(values)];
  const matrix = () => [b(device.packedFloats(1, 40, 5)), 1, 40, 5];
  const mxfp4 = () => [b(device.packedFloats(2, 40, 32)), 2, 40, 32];
  const page = () => b(device.pageFloats(2, 1, 6));
  const [heads, slices, parents] = [[2, 1, 6], [2, 9, 1, 2, 4], i32(-1, 0, 0)];
  const handles = (...sizes) => Float64Array.from(sizes, b);
  const delta = () => [2, 3, 4, -5, 1e-5, b(72), b(2), b(3)];
  const [state, inputs] = [device.deltaStateFloats(2, 3, 4), device.deltaPageFloats(2, 3, 4)];
  const deltaRows = () => [b(60), b(18), b(18)];
  const mix = () => [2, 3, 1e-5, b(3), b(3), b(3), handles(6, 6)];
  const join = () => [2, i32(3, 2), handles(6, 4), i32(1, 1, 1, -1, 0, 2, 0, 0, 3), b(12)];
  const packed = (precision, ...shape) => [b(device.packedFloats(precision, ...shape)), precision, ...shape];
  const adapter = () => [...packed(0, 3, 16), ...packed(0, 48, 3), 2, 2];
  const adaptedExperts = () => [...packed(1, 96, 16), 3, 2, i32(2, 0), ...packed(0, 12, 16), ...packed(0, 96, 4), 2];
  const [compact, stateIn] = [() => packed(1, 40, 32), (slot) => b(device.compactFloats(40, 32, slot))];
  return {
    ...(device.hasBackward16() && {
      inputGrad16: [...matrix(), 2, b(10), b(80)],
      weightGrad16: [40, 5, 2, b(200), b(80), b(10)],
      attentionGrad16: [2, 1, 32, parents, b(384), b(192), b(192), b(6), b(384)],
    }),
    addAdapter: [...adapter(), b(96), b(32), b(32)],
    addAdapterGrad: [...adapter(), b(32), b(48), b(144), b(96), b(32), b(32)],
    compactFloats: [40, 32, 1],
    writeCompact: [...compact(), 32, 8, 1, stateIn(1), b(256)],
    readCompact: [...compact(), 32, 8, 0, stateIn(0), b(256)],
    compactAdamw: [...compact(), f32(1, 0.9, 0.9, 1, 0, 1, 1, 1), 7, stateIn(0), stateIn(1), stateIn(1), b(1280)],
    allocate: [3],
    release: [b(1)],
    write: [1, f32(1, 2), b(3)],
    read: [1, f32(1, 2), b(3)],
    zero: [3, b(3)],
    copy: [3, b(3), b(3)],
    scaleAdd: [3, 2, b(3), b(3), b(3)],
    gatherRows: [2, 3, i32(1), b(3), b(6)],
    addRows: [2, 3, i32(1), b(6), b(3)],
    packedFloats: [1, 40, 5],
    pack: [...matrix(), 32, 8, b(40)],
    quantize: [...mxfp4(), 32, 8, 1, b(256)],
    writeCodes: [...mxfp4(), 32, 8, new Uint8Array(128), new Uint8Array(8)],
    readCodes: [...mxfp4(), 32, 8, new Uint8Array(128), new Uint8Array(8)],
    roundToMxfp8: [64, 1, b(64), b(64)],
    unpack: [...matrix(), i32(39), b(5)],
    linear: [...matrix(), 2, b(80), b(10), b(80), b(40)],
    linearInputGrad: [...matrix(), 2, b(10), b(80)],
    linearWeightGrad: [40, 5, 2, b(200), b(80), b(10)],
    rmsNorm: [...slices, 1e-5, b(18), b(18), b(4), 1],
    rmsNormGrad: [...slices, 1e-5, b(18), b(4), b(18), b(18), b(4), 1],
    swiglu: [2, 3, b(6), b(12)],
    swigluGrad: [2, 3, b(12), b(6), b(12)],
    rotate: [...heads, 3, 1, b(72), b(72), b(12), 4],
    attention: [...heads, parents, b(36), b(6), b(72), 2, 0.5],
    attentionGrad: [...heads, parents, b(72), b(36), b(36), b(6), b(72), 2, 0.5],
    layerNorm: [2, 3, 1e-6, b(6), b(6), b(3), b(3)],
    gelu: [3, b(3), b(3)],
    fullAttention: [...heads, 3, b(36), b(72)],
    swapQueries: [...heads, 3, i32(2, 0), b(72), b(48)],
    addKeys: [...heads, 3, i32(2, 0), b(36), b(6), b(72), b(48)],
    addKeysGrad: [...heads, 3, i32(2, 0), b(72), b(48), b(36), b(36), b(6), b(72), b(48)],
    draftLoss: [5, 3, i32(2, 0), f32(-1, -2), f32(1, 1), f32(1, 0, 0), f32(0, 0), b(10), b(10), b(15)],
    pageFloats: heads,
    cachedAttention: [...heads, i32(15, 2), Float64Array.of(page(), page()), b(24), b(48), 2, 0.5],
    deltaStateFloats: [2, 3, 4],
    deltaPageFloats: [2, 3, 4],
    deltaAttention: [...delta(), parents, b(18), b(36), ...deltaRows()],
    deltaAttentionGrad: [...delta(), parents, ...deltaRows(), b(72), b(2), b(3), b(18), b(36), ...deltaRows()],
    cachedDeltaAttention: [
      ...delta(),
      i32(12, 2, 3),
      handles(state, state, inputs, state, inputs, state),
      b(18),
      ...deltaRows(),
    ],
    situ: [2, 3, 4, 25, b(6), b(12)],
    situGrad: [2, 3, 4, 25, b(12), b(6), b(12)],
    geglu: [2, 3, b(6), b(12)],
    gegluGrad: [2, 3, b(12), b(6), b(12)],
    multiply: [3, b(3), b(3), b(3)],
    convolve: [5, 3, b(15), parents, b(15), b(15)],
    convolveGrad: [5, 3, b(15), parents, b(15), b(15), b(15), b(15)],
    cachedConvolve: [5, 3, b(15), i32(15, 2), handles(80, 80), b(10), b(10)],
    sigmoidGate: [3, b(3), b(3), b(3)],
    sigmoidGateGrad: [3, b(3), b(3), b(3), b(3), b(3)],
    mixResiduals: [...mix(), b(6)],
    mixResidualsGrad: [...mix(), handles(6, 6), b(3), b(3), b(3), b(6)],
    joinColumns: join(),
    joinColumnsGrad: join(),
    logprobs: [5, i32(4), f32(1), f32(0), b(5)],
    logprobsGrad: [5, i32(4), f32(1), f32(1), b(5), b(5)],
    sample: [
      5,
      1,
      f32(1),
      Float64Array.of(0.5),
      i32(0),
      f32(0),
      b(5),
      Float64Array.of(0.9),
      i32(2),
      i32(3),
      i32(4, 0, 2),
    ],
    route: [6, 2, 3, 2, 1, 1, 2.5, 2, i32(0, 0, 0, 0), b(4), b(12), b(6)],
    routeGrad: [6, 2, 1, 1, 0, 0, 1, i32(5, 0), b(6), b(2), b(6)],
    expertLinear: [...matrix(), 4, 2, i32(3, 0), b(20), b(5), b(20)],
    adaptedExpertLinear: [...adaptedExperts(), b(64), b(32), b(16)],
    adaptedExpertLinearGrad: [...adaptedExperts(), b(16), b(192), b(384), b(64), b(32), b(16), 0],
    expertLinearInputGrad: [...matrix(), 4, 2, i32(3, 0), b(5), b(20)],
    expertLinearWeightGrad: [40, 5, 4, 1, i32(3, 0), b(200), b(20), b(10)],
    combineExperts: [2, 2, 3, b(6), b(12), b(4), b(6)],
    combineExpertsGrad: [2, 2, 3, b(12), b(4), b(6), b(12), b(4)],
    sumOfSquares: [3, b(3)],
    adamw: [3, f32(1, 0.9, 0.9, 1, 0, 1, 1, 1), b(3), b(3), b(3), b(3)],
    muon: [5, 3, i32(1, 4), f32(1, 0.9, 0, 1), b(15), b(15), b(15)],
    probeBandwidth: [64, 2, b(64)],
  };
}

const JUNK = [
  ...[0, 1, 2, 3, 17, 33, -1, 0.5, 4096, 2 ** 31, 2 ** 32 + 1, 2 ** 53, 1e300, Number.NaN, Number.POSITIVE_INFINITY],
  ...[undefined, null, '3', true, 3n, Symbol(), {}, [], [1], () => 1, new ArrayBuffer(8), new Uint8Array(8)],
  ...[[], [0], [-1], [-2], [5], [2, 1, 0], [-1, -1, 0], [2 ** 31 - 1, 2 ** 31 - 1], [Number.NaN], [1e30]].flatMap(
    (values) => [Int32Array, Float32Array, Float64Array].map((type) => type.from(values)),
  ),
];

describe.each(describeCpu().supported)('%s', (isa) => {
  test('invalid arguments throw or do no harm: the process lives, and no other buffer changes', () => {
    const device = testDevice({ isa });
    const random = createRandom(1);
    const pick = (values) => values[randomInt(random, 0, values.length - 1)];
    const guardValues = normals(1, 64);
    let [refused, accepted] = [0, 0];
    for (let round = 0; round < 150; round++) {
      // Each buffer is followed in the arena by a guard that no call is given.
      const [buffers, guards] = [[], []];
      const calls = validCalls(device, (floats) => {
        buffers.push(device.upload(normals(round, floats)));
        guards.push(device.upload(guardValues));
        return buffers.at(-1);
      });
      for (const [name, valid] of Object.entries(calls)) {
        const args = [...valid];
        const junk =
          name === 'allocate'
            ? JUNK.filter((value) => !(typeof value === 'number' && value >= 2 ** 31 && value < 2 ** 40))
            : JUNK;
        for (let invalid = 0; invalid < round % 4; invalid++) {
          const value = pick(random() < 0.3 && name !== 'allocate' ? buffers : junk);
          args[randomInt(random, 0, args.length - 1)] = ArrayBuffer.isView(value) ? value.slice() : value;
        }
        try {
          device[name](...args);
          accepted++;
        } catch (error) {
          expect(round % 4, `a valid call threw: ${error.message}`).not.toBe(0);
          expect(error.message).toMatch(new RegExp(`^${name}: `));
          refused++;
        }
      }
      expect(guards.filter((guard) => device.download(guard, 64).some((value, i) => value !== guardValues[i]))).toEqual(
        [],
      );
    }
    expect(Math.min(refused, accepted)).toBeGreaterThan(1000);
  });
});

test('the calls above cover every method that takes an argument', () => {
  const device = createDevice();
  const covered = Object.keys(validCalls(device, () => 0));
  const rest = Object.keys(device).filter((name) => !covered.includes(name) && !name.startsWith('bf16'));
  device.close();
  expect(rest.sort()).toEqual([
    'beginStep',
    'close',
    'endStep',
    'favorsInt16',
    'hasBackward16',
    'isCpu',
    'probe16',
    'probeArithmetic',
    'probeInt8',
    'productInF32',
    'reservedBytes',
    'trim',
    'usedBytes',
  ]);
});

test('errors name the call, the argument and the cause', () => {
  const device = testDevice();
  const buffer = device.allocate(4);
  expect(() => device.zero(5, buffer)).toThrow('zero: out holds 4 floats, but needs 5');
  expect(() => device.gatherRows(2, 2, Int32Array.of(2), buffer, buffer)).toThrow('gatherRows: ids[0] is 2');
  device.release(buffer);
  device.allocate(4);
  expect(() => device.zero(4, buffer)).toThrow('zero: out is not a live buffer');
  expect(() => createDevice({ threads: 0 })).toThrow('threads must be a whole number');
  expect(() => createDevice({ isa: 'mmx' })).toThrow('isa must be one that this processor runs');
  device.close();
  expect(() => device.allocate(1)).toThrow('allocate: the device is closed');
});

test('a detached array counts as empty', () => {
  const device = testDevice();
  const targets = Int32Array.of(0);
  const temperatures = Float32Array.of(1);
  structuredClone(temperatures, { transfer: [temperatures.buffer] });
  expect(() => device.logprobs(1, targets, temperatures, new Float32Array(1), device.allocate(1))).toThrow(
    'has 0 values',
  );
});
