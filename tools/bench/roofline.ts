import type { Limits } from '@temperkit/native';
import { CONFIG, type Workload } from './workloads.ts';

const { hidden_size: width, num_hidden_layers: layers } = CONFIG;
const keyWidth = (width / CONFIG.num_attention_heads) * CONFIG.num_key_value_heads;
const BODY = layers * width * (2 * width + 2 * keyWidth + 3 * CONFIG.intermediate_size);
const HEAD = width * CONFIG.vocab_size;
/** The inputs and outputs of all the projections that take an adapter. */
const ADAPTER_SIDES = layers * (6 * width + 2 * keyWidth + 3 * CONFIG.intermediate_size);

/** AdamW reads and writes a master, its gradient and two moments of 8 bits. */
const OPTIMIZER_BYTES = 20 * (BODY + HEAD);
const BITS = { int8: 8.5, int4: 4.5, mxfp4: 4.5 };

/**
 * The tokens per second that the work allows, were each phase held up only by arithmetic or only by memory.
 *
 * Each product counts at the machine's rate for the type that temperkit multiplies it in. Weights and the cache are read
 * once a decoding step, and a group's prompt is computed once. A side that does more than that gets no credit for it.
 */
export function roofline(workload: Workload, limits: Limits): { rate: number; bound: 'arithmetic' | 'bandwidth' } {
  const { kind, prompts, promptTokens, attempts, newTokens, quantize, rank = 0 } = workload;
  const {
    flopsPerSecond: f32,
    int8PerSecond: int8 = f32,
    backward16PerSecond: backward = f32,
    bytesPerSecond,
  } = limits;
  // One token's seconds. Attention and adapters are in f32.
  const plain = (context: number) => (4 * layers * width * context + 2 * rank * ADAPTER_SIDES) / f32;
  const forward = (context: number, weights: number) => (2 * weights) / (quantize ? int8 : f32) + plain(context);
  const trained = (context: number, weights: number) =>
    forward(context, weights) + ((rank ? 2 : 4) * weights) / (quantize ? int8 : backward) + 2 * plain(context);
  if (kind === 'train') return { rate: 1 / trained(promptTokens / 2, BODY + HEAD), bound: 'arithmetic' };

  const [sequences, context] = [prompts * attempts, promptTokens + newTokens / 2];
  const compute = sequences * forward(context, BODY + HEAD);
  const weightBytes = quantize ? (BITS[quantize] * BODY + BITS.int8 * HEAD) / 8 : 2 * (BODY + HEAD);
  const cacheBytes = 8 * layers * keyWidth * (prompts * promptTokens + (sequences * newTokens) / 2);
  const read = (weightBytes + cacheBytes) / bytesPerSecond;
  const step = Math.max(compute, read);
  if (kind === 'decode') return { rate: sequences / step, bound: read > compute ? 'bandwidth' : 'arithmetic' };

  const prefill = prompts * promptTokens * (forward(promptTokens / 2, BODY) + trained(promptTokens / 2, BODY));
  const training =
    sequences * newTokens * trained(context, BODY + HEAD) + (rank ? 0 : OPTIMIZER_BYTES / bytesPerSecond);
  return { rate: (sequences * newTokens) / (prefill + newTokens * step + training), bound: 'arithmetic' };
}
