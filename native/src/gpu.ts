/** The second addon, which has the CUDA device. It is apart so that the first loads where CUDA's libraries are absent. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { InputError, messageOf } from '@temperkit/core';
import type { Device } from './addon.ts';

/** The most features in a head of attention, or of delta attention. */
export const MOST_GPU_HEAD_SIZE = 256;

export interface GpuDescription {
  name: string;
  /** As in sm_90. */
  architecture: number;
  memoryBytes: number;
  /** What the memory's clock and bus allow. */
  bytesPerSecond: number;
}

export type GpuSearch = { gpu: GpuDescription; open(): Device } | { gpu?: undefined; reason: string };

interface CudaAddon {
  describeGpu(): GpuDescription;
  createDevice(): Device;
}

/** The first GPU that `CUDA_VISIBLE_DEVICES` leaves, or why none can be used. */
export function findGpu(): GpuSearch {
  const built = fileURLToPath(new URL('../build/cuda/Release/temperkit-cuda.node', import.meta.url));
  const file = process.env.TEMPERKIT_CUDA_ADDON || built;
  if (!existsSync(file)) return { reason: `the CUDA addon is not built, which needs nvcc on the PATH (${file})` };
  try {
    const addon: CudaAddon = createRequire(import.meta.url)(file);
    return { gpu: addon.describeGpu(), open: () => addon.createDevice() };
  } catch (error) {
    return { reason: messageOf(error) };
  }
}

export function openGpu(found: GpuSearch): Device {
  if (found.gpu) return found.open();
  throw new InputError(
    `The device "cuda" cannot be used: ${found.reason}. Choose "cpu", or "auto" to fall back on it.`,
  );
}
