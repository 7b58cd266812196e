import { CONFIG, type Workload } from './workloads.ts';

export interface Limits {
  flopsPerSecond: number;
  bytesPerSecond: number;
}

const { hidden_size: width, num_hidden_layers: layers } = CONFIG;
const keyWidth = (width / CONFIG.num_attention_heads) * CONFIG.num_key_value_heads;
const BODY = layers * width * (2 * width + 2 * keyWidth + 3 * CONFIG.intermediate_size);
const HEAD = width * CONFIG.vocab_size;

/** AdamW reads and writes an f32 weight, its gradient and two moments. */
const OPTIMIZER_BYTES = 32 * (BODY + HEAD);

/** One token's forward pass: two operations per weight, and attention over `context` tokens. */
const forwardFlops = (context: number, weights: number) => 2 * weights + 4 * layers * width * context;

/**
 * The tokens per second that the work allows, were each phase held up only by f32 arithmetic or only by memory.
 *
 * It assumes 16-bit weights read once a decoding step, a backward pass at twice the forward, and a group's prompt
 * computed once. A side that does more than that gets no credit for it.
 */
export function roofline(workload: Workload, limits: Limits): { rate: number; bound: 'arithmetic' | 'bandwidth' } {
  const { kind, prompts, promptTokens, attempts, newTokens } = workload;
  const { flopsPerSecond, bytesPerSecond } = limits;
  if (kind === 'train') {
    return { rate: flopsPerSecond / (3 * forwardFlops(promptTokens / 2, BODY + HEAD)), bound: 'arithmetic' };
  }
  const sequences = prompts * attempts;
  const compute = (sequences * forwardFlops(promptTokens + newTokens / 2, BODY + HEAD)) / flopsPerSecond;
  const read = (2 * (BODY + HEAD)) / bytesPerSecond;
  const step = Math.max(compute, read);
  if (kind === 'decode') return { rate: sequences / step, bound: read > compute ? 'bandwidth' : 'arithmetic' };

  const prefill = (prompts * promptTokens * forwardFlops(promptTokens / 2, BODY)) / flopsPerSecond;
  const sampling = prefill + newTokens * step;
  const training = 3 * (prefill + newTokens * compute) + OPTIMIZER_BYTES / bytesPerSecond;
  return { rate: (sequences * newTokens) / (sampling + training), bound: 'arithmetic' };
}
