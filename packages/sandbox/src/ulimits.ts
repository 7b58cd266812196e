import type { SandboxLimits } from './settings.ts';

const kib = (bytes: number) => Math.ceil(bytes / 1024);

/**
 * The bash command that has the kernel hold real processes to their limits.
 *
 * Memory is limited as data, not as address space, of which Node reserves gigabytes that it never uses.
 */
export const ulimitsFor = ({ memoryBytes, diskBytes, processes }: SandboxLimits): string =>
  `ulimit -c 0 -d ${kib(memoryBytes)} -f ${kib(diskBytes)} -u ${processes}`;
