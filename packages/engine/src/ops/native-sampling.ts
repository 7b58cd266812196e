import { sum } from '@temperkit/core';
import type { DeviceMemory } from './device-memory.ts';
import type { Activation, Choice } from './ops.ts';

export function sampleOn(
  memory: DeviceMemory,
  logits: Activation,
  choices: readonly Choice[],
): { ids: Int32Array; logprobs: Float32Array } {
  const [rows, vocabulary] = logits.shape;
  const [ids, logprobs] = [new Int32Array(rows), new Float32Array(rows)];
  const counts = choices.map(({ allowed }) => allowed?.length ?? 0);
  const allAllowed = new Int32Array(sum(counts));
  let next = 0;
  for (const { allowed = [] } of choices) {
    allAllowed.set(allowed, next);
    next += allowed.length;
  }
  memory.device.sample(
    vocabulary,
    rows,
    Float32Array.from(choices, ({ temperature }) => temperature),
    Float64Array.from(choices, ({ draw }) => draw),
    ids,
    logprobs,
    memory.bufferOf(logits),
    Float64Array.from(choices, ({ topP }) => topP),
    Int32Array.from(choices, ({ topK = 0 }) => Math.min(topK, vocabulary)),
    Int32Array.from(counts),
    allAllowed,
  );
  return { ids, logprobs };
}
