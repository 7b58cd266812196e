import { InputError } from '@temperkit/core';
import { type Device, loadAddon } from './addon.ts';
import { describeCpu } from './cpu.ts';
import { findGpu, openGpu } from './gpu.ts';

const DEVICES = ['auto', 'cpu', 'cuda'] as const;

export interface DeviceOptions {
  /** Default `cpu`. `auto` takes a GPU if `findGpu` finds one. */
  device?: (typeof DEVICES)[number];
  /** Default: one for each processor that the process may use, up to 16. Results do not depend on it. */
  threads?: number;
  /** `avx512`, `avx2`, `neon` or `baseline`. Default: `TEMPERKIT_ISA`, or else the fastest that this processor runs. */
  isa?: string;
}

export function createDevice({ device = 'cpu', threads, isa }: DeviceOptions = {}): Device {
  if (!DEVICES.includes(device)) throw new InputError(`createDevice: device is "${device}". Choose auto, cpu or cuda.`);
  if (device !== 'cpu') {
    const found = findGpu();
    if (found.gpu || device === 'cuda') return openGpu(found);
  }
  const defaults = describeCpu();
  return loadAddon().createDevice(threads ?? defaults.threads, isa ?? defaults.isa);
}
