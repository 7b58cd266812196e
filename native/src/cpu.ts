import { availableParallelism } from 'node:os';
import { loadAddon } from './addon.ts';
import { processorQuota } from './quota.ts';

export interface CpuDescription {
  isa: string;
  supported: string[];
  threads: number;
}

const MOST_DEFAULT_THREADS = 16;

/** What a device uses by default. Throws if the addon cannot be loaded. */
export function describeCpu(): CpuDescription {
  const supported = loadAddon().instructionSets;
  const threads = Math.min(availableParallelism(), processorQuota(), MOST_DEFAULT_THREADS);
  return { isa: process.env.TEMPERKIT_ISA || supported[0], supported: [...supported], threads };
}
