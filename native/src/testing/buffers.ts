/** What the kernels' tests share. */
import { createRandom, randomNormal } from '@temperkit/core';
import { onTestFinished } from 'vitest';
import type { BufferHandle, Device } from '../addon.ts';
import { createDevice, type DeviceOptions } from '../device.ts';

export interface TestDevice extends Device {
  upload(values: ArrayLike<number>): BufferHandle;
  /** A buffer of NaNs, so that whatever a kernel fails to write shows. */
  blank(floats: number): BufferHandle;
  download(buffer: BufferHandle, floats: number): Float32Array;
}

export function testDevice(options: DeviceOptions = {}): TestDevice {
  const device = createDevice({ threads: 2, ...options });
  onTestFinished(() => device.close());
  const upload = (values: ArrayLike<number>): BufferHandle => {
    const buffer = device.allocate(values.length);
    device.write(0, Float32Array.from(values), buffer);
    return buffer;
  };
  return {
    ...device,
    upload,
    blank: (floats) => upload(new Float32Array(floats).fill(Number.NaN)),
    download(buffer, floats) {
      const values = new Float32Array(floats);
      device.read(0, values, buffer);
      return values;
    },
  };
}

export function normals(seed: number, length: number): Float32Array {
  const random = createRandom(seed);
  return Float32Array.from({ length }, () => randomNormal(random));
}

/** The length of the difference, as a share of the expected length. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  const length = (values: number[]): number => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  return (
    length(Array.from(expected, (value, index) => value - (actual[index] ?? Number.NaN))) / length(Array.from(expected))
  );
}

/** The largest gap as a share of the largest expected value, or of 1. NaN if anything is. */
export function relativeGap(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
  const gaps = Array.from(expected, (value, index) => value - (actual[index] ?? Number.NaN));
  return largest(gaps) / Math.max(1, largest(Array.from(expected)));
}
