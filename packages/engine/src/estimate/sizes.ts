/** How much of the memory a model's micro-batches and caches may take. */
import { machineMemory } from '@temperkit/core/node';
import { gpuOf } from '../ops/gpu.ts';
import type { Settings } from '../options.ts';

/** Node, the tokenizer and the chunks of logits. */
export const FIXED_BYTES = 400 * 2 ** 20;
/** Of what the weights leave. The rest is for a shared prefix, gradients on their way, and the host's caches. */
const [ACTIVATION_SHARE, CACHE_SHARE] = [0.4, 0.4];
/** Without a limit, other programs and other open models get the rest. */
const MACHINE_SHARE = 0.5;
const LEAST_SPARE = 128 * 2 ** 20;
/** For the reference backends, whose memory is not known. */
const UNKNOWN_SPARE = 2.5 * 2 ** 30;

export type Sizes = Settings & Record<'activationBytes' | 'cacheBytes' | 'hostCacheBytes', number>;

export const runsOnCpu = (settings: Settings): boolean =>
  (settings.backend ?? 'native') === 'native' && !gpuOf(settings);

function spareBytes(settings: Settings, weightBytes: number, machine: number): number {
  if (settings.memory) return settings.memory - FIXED_BYTES - weightBytes;
  if ((settings.backend ?? 'native') !== 'native') return UNKNOWN_SPARE;
  return MACHINE_SHARE * ((gpuOf(settings)?.memoryBytes ?? machine) - FIXED_BYTES - weightBytes);
}

/** They depend on nothing that changes, such as the memory that is free, since micro-batches decide a gradient's last bits. */
export function sizesOf(settings: Settings, weightBytes: number, machine = machineMemory()): Sizes {
  const spare = Math.max(LEAST_SPARE, spareBytes(settings, weightBytes, machine));
  const { activationBytes = ACTIVATION_SHARE * spare, cacheBytes = CACHE_SHARE * spare } = settings;
  // Copying from a GPU waits for each page, and stalls the running sequences.
  const { hostCacheBytes = gpuOf(settings) ? 0 : cacheBytes / 4 } = settings;
  return { ...settings, activationBytes, cacheBytes, hostCacheBytes };
}
