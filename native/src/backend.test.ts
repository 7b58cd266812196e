import { createRandom, randomInt, shuffled } from '@temperkit/core';
import * as tf from '@tensorflow/tfjs-core';
import { expect, test } from 'vitest';
import { BACKEND_NAME, NativeBackend } from './backend.ts';
import { testDevice } from './testing/buffers.ts';

test('tfjs keeps tensors on the device, runs its kernels there, and frees them', async () => {
  NativeBackend.register({ threads: 1 });
  expect(await tf.setBackend(BACKEND_NAME)).toBe(true);
  const { device } = tf.backend() as NativeBackend;
  const sum = tf.tidy(() =>
    tf.reshape(tf.add(tf.tensor([1, 2, 3, 4]), tf.clone(tf.tensor([10, 20, 30, 40]))), [2, -1]),
  );
  expect(await sum.array()).toEqual([
    [11, 22],
    [33, 44],
  ]);
  expect([tf.backend().numDataIds(), device.usedBytes() > 0]).toEqual([1, true]);
  sum.dispose();
  expect(device.usedBytes()).toBe(0);
  expect(() => tf.tensor([1], [1], 'int32')).toThrow('float32 tensors only');
});

test('the arena never hands out memory twice, reuses it, and releases it all', () => {
  const device = testDevice();
  const random = createRandom(1);
  const reserved = [];
  let live = [];
  for (let round = 0; round < 50; round++) {
    while (live.length < 40) {
      const [floats, mark] = [randomInt(random, 0, 5000), randomInt(random, 1, 1e6)];
      live.push({ buffer: device.upload(new Float32Array(floats).fill(mark)), floats, mark });
    }
    live = shuffled(live, random);
    for (const { buffer, floats, mark } of live.splice(round < 49 ? 15 : 0)) {
      expect(device.download(buffer, floats).every((value) => value === mark)).toBe(true);
      device.release(buffer);
    }
    reserved.push(device.reservedBytes());
  }
  expect(new Set(reserved).size).toBe(1);
  device.trim();
  expect([device.usedBytes(), device.reservedBytes()]).toEqual([0, 0]);
});
