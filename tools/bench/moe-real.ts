/** A published mixture, whose router is trained: 32 experts a layer, of which a token goes through 8. */
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { createRuntime } from '@temperkit/engine';
import type { Comparison, Result } from './comparison.ts';
import { compare } from './measure.ts';
import { ONE, TRAIN, type Workload } from './workloads.ts';

const MODEL = 'ibm-granite/granite-3.1-1b-a400m-instruct';
const DECODING: Workload[] = [
  { name: 'moe-real-decode', ...ONE },
  { name: 'moe-real-decode-int8', ...ONE, quantize: 'int8', gguf: ['q8_0'] },
  { name: 'moe-real-decode-4bit', ...ONE, quantize: 'int4', gguf: ['q4_0'] },
];
const LORA: Workload[] = [
  { name: 'moe-real-lora', ...TRAIN, rank: 16 },
  { name: 'moe-real-lora-int8', ...TRAIN, rank: 16, quantize: 'int8' },
];

export const moeReal: Comparison = {
  name: 'moe-real',
  async run(bench) {
    const runtime = createRuntime();
    const { directory } = await runtime.describe(MODEL).finally(() => runtime.close());
    // A peer writes its own files beside the folder.
    const context = { ...bench, model: join(bench.scratch, 'moe-real') };
    await symlink(directory, context.model);
    const results: Result[] = [];
    for (const workload of DECODING) results.push(...(await compare(workload, ['llama.cpp'], context)));
    // We adapt every expert. PEFT is timed doing the same, and doing less.
    for (const workload of LORA)
      results.push(...(await compare(workload, ['PEFT', 'PEFT on attention alone'], context)));
    return results;
  },
};
