import { type DeviceSettings, gpuOf } from './gpu.ts';

/** The most that one batch holds. Larger ones would be no faster, and the memory for caches and tape may allow less. */
export interface BatchSizes {
  /** Of one step of the sampler. */
  sequences: number;
  stepTokens: number;
  /** Of a micro-batch. */
  trainingTokens: number;
  /** Logits exist for only this many values at a time, so memory never holds tokens × vocabulary. */
  logitFloats: number;
}

export const CPU_BATCHES: BatchSizes = {
  sequences: 256,
  stepTokens: 512,
  trainingTokens: 2048,
  logitFloats: 12 * 2 ** 20,
};

/** A GPU with more memory has more cores to fill too. The logits take a sixty-fourth of it. */
export function batchSizesOf(settings: DeviceSettings): BatchSizes {
  const gpu = gpuOf(settings);
  const gibibytes = gpu ? Math.floor((settings.memory ?? gpu.memoryBytes) / 2 ** 30) : 0;
  const sized = (name: keyof BatchSizes, each: number): number => Math.max(CPU_BATCHES[name], each * gibibytes);
  return {
    sequences: sized('sequences', 16),
    stepTokens: sized('stepTokens', 64),
    trainingTokens: sized('trainingTokens', 256),
    logitFloats: sized('logitFloats', 2 ** 22),
  };
}
