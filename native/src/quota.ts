import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * How many processors' worth of time a container allows, or infinity.
 *
 * Node 20 counts the host's processors, and more spinning threads than the quota would get the process throttled.
 */
export function processorQuota(cgroups = '/sys/fs/cgroup'): number {
  const numbersIn = (file: string): number[] => {
    try {
      return readFileSync(join(cgroups, file), 'utf8').trim().split(' ').map(Number);
    } catch {
      return [];
    }
  };
  const files = ['cpu.max', 'cpu/cpu.cfs_quota_us', 'cpu/cpu.cfs_period_us'];
  const [quota = 0, period = 0] = files.flatMap(numbersIn);
  return quota > 0 && period > 0 ? Math.max(1, Math.floor(quota / period)) : Number.POSITIVE_INFINITY;
}
