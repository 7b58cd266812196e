import { createDevice, type DeviceOptions } from './device.ts';

export interface Limits {
  flopsPerSecond: number;
  bytesPerSecond: number;
  /** Multiplies and adds in int8, where the device has kernels for it. */
  int8PerSecond?: number;
  /** In bf16 or int16, whichever the backward pass uses. */
  backward16PerSecond?: number;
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

/** Measures a device's arithmetic and its memory bandwidth, on 512 MB. Takes about a second. */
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
    // A round is far more work on a GPU.
    const rounds = Math.min(2 ** 23, Math.ceil(2 ** 37 / device.probeArithmetic(1)));
    return {
      flopsPerSecond: bestRate(() => device.probeArithmetic(rounds)),
      bytesPerSecond: Math.max(...bandwidths),
      ...(device.isCpu() && { int8PerSecond: bestRate(() => device.probeInt8(rounds)) }),
      ...(device.hasBackward16() && { backward16PerSecond: bestRate(() => device.probe16(rounds)) }),
    };
  } finally {
    device.close();
  }
}
