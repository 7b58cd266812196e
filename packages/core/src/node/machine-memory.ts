import { totalmem } from 'node:os';

/** All the memory that there is, within any container's limit, in bytes. */
export const machineMemory = (): number =>
  Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
