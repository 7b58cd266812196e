import { availableParallelism } from 'node:os';
import { type Device, loadAddon } from './addon.ts';
import { processorQuota } from './quota.ts';

export interface DeviceOptions {
  /** Default: one for each processor that the process may use, up to 16. Results do not depend on it. */
  threads?: number;
  /** `avx512`, `avx2`, `neon` or `baseline`. Default: `TEMPERKIT_ISA`, or else the fastest that this processor runs. */
  isa?: string;
}

export interface CpuDescription {
  isa: string;
  supported: string[];
  threads: number;
}

export interface Limits {
  flopsPerSecond: number;
  bytesPerSecond: number;
}

const MOST_DEFAULT_THREADS = 16;

/** What a device uses by default. Throws if the addon cannot be loaded. */
export function describeCpu(): CpuDescription {
  const supported = loadAddon().instructionSets;
  const threads = Math.min(availableParallelism(), processorQuota(), MOST_DEFAULT_THREADS);
  return { isa: process.env.TEMPERKIT_ISA || supported[0], supported: [...supported], threads };
}

export function createDevice({ threads, isa }: DeviceOptions = {}): Device {
  const defaults = describeCpu();
  return loadAddon().createDevice(threads ?? defaults.threads, isa ?? defaults.isa);
}

/** The best rate of several tries, since a limit is what the machine does when nothing disturbs it. */
function bestRate(work: () => number): number {
  let best = 0;
  for (let attempt = 0; attempt < 6; attempt++) {
    const start = performance.now();
    const done = work();
    best = Math.max(best, (done * 1000) / (performance.now() - start));
  }
  return best;
}

/** Measures the machine's f32 arithmetic and its memory bandwidth, on 512 MB. Takes about a second. */
export function measureLimits(options: DeviceOptions = {}): Limits {
  const device = createDevice(options);
  try {
    const floats = 2 ** 27;
    const buffer = device.allocate(floats);
    device.zero(floats, buffer);
    const bandwidths = [1, 2, 3, 4, 8].map((streams) =>
      bestRate(() => {
        device.probeBandwidth(floats, streams, buffer);
        return floats * 4;
      }),
    );
    return { flopsPerSecond: bestRate(() => device.probeArithmetic(2 ** 23)), bytesPerSecond: Math.max(...bandwidths) };
  } finally {
    device.close();
  }
}
