/**
 * `npm run cuda:parity -- [--model NAME]`: a real model on the CUDA device, against transformers in f32. It fails if the
 * device is further from that than transformers in bf16 is, or if its sampler and its trainer differ at all.
 */
import { parseArgs } from 'node:util';
import { encodePrompt, loadChatFormat } from '@temperkit/chat';
import { z } from 'zod';
import { LocalRuntime } from '../../packages/engine/src/local-runtime.ts';
import { meanGap, relativeDistance } from '../../packages/engine/src/testing/gaps.ts';
import { samplerGap } from '../gpu-kit/agreement.ts';
import { rowOf } from '../gpu-kit/workloads.ts';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { inPython } from './compare.ts';

const QUESTION = 'A ferry carries 48 cars and crosses 7 times a day. Two crossings are cancelled. How many cars cross?';

const { values } = parseArgs({
  options: { model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' } },
});
const runtime = new LocalRuntime({ device: 'cuda' });
const { directory } = await runtime.describe(values.model);
const tokens = [...encodePrompt(await loadChatFormat(directory), [{ role: 'user', content: QUESTION }], {}).tokens];

const model = await runtime.open({ base: directory, train: 'full' });
const [{ logprobs = [] } = {}] = (await model.learner?.accumulate([rowOf(tokens)])) ?? [];
// The gains are few, and every layer's backward pass reaches them.
const gains = (model.weights.trainable?.parameters ?? []).filter(({ spec }) => spec.role === 'gain');
const gradient = gains.flatMap(({ weight }) => [...weight.read('gradient', 0, 1)]);
const gap = await samplerGap(model, [tokens], 4);
await model.close();
await runtime.close();

const side = z.object({ logprobs: z.array(z.number()), gradient: z.array(z.number()) });
const job = { directory, tokens, gains: gains.flatMap(({ spec }) => spec.parts.map(({ tensor }) => tensor)) };
const { f32, bf16 } = z.object({ f32: side, bf16: side }).parse(inPython(pythonWith(TRANSFORMERS), 'in_bf16.py', job));
const rows = {
  'mean gap of log-probabilities': {
    ours: meanGap(logprobs, f32.logprobs),
    bf16: meanGap(bf16.logprobs, f32.logprobs),
  },
  "relative error of the gains' gradient": {
    ours: relativeDistance(gradient, f32.gradient),
    bf16: relativeDistance(bf16.gradient, f32.gradient),
  },
};
console.table(rows);
console.log(`Over ${tokens.length} tokens. The sampler and the trainer differ by ${gap}.`);
if (gap !== 0 || !Object.values(rows).every((row) => row.ours <= row.bf16)) process.exitCode = 1;
