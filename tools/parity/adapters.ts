/**
 * Checks adapters against PEFT, both ways: ours in PEFT, PEFT's in ours, and PEFT's trained further here and sent back.
 * `npm run peft:parity -- [--only FIXTURE] [--write-fixtures]`
 */
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { encodePrompt, loadChatFormat } from '@temperkit/chat';
import { at } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { z } from 'zod';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { type Case, exportedCase, FIXTURES, inPython, largestGap, report, TOLERANCE } from './compare.ts';

const REAL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const ALL_LINEAR = { r: 4, lora_alpha: 6, target_modules: 'all-linear' };
const PATTERNS = {
  ...{ ...ALL_LINEAR, use_rslora: true, rank_pattern: { q_proj: 2, 'layers\\.1\\.mlp\\..*': 8 } },
  alpha_pattern: { '^model.layers.0.self_attn.v_proj': 3, down_proj: 12 },
};
const EXPERTS = {
  ...{ r: 4, target_modules: ['o_proj'], target_parameters: ['experts.gate_up_proj', 'experts.down_proj'] },
  rank_pattern: { gate_up_proj: 2 },
};
/** Beyond `ALL_LINEAR`, which every model gets. */
const VARIANTS: [model: string, name: string, config: object][] = [
  [REAL, 'rslora and patterns', PATTERNS],
  ['qwen3', 'rslora and patterns', PATTERNS],
  ['llama', "PEFT's defaults", {}],
  ['llama', 'DoRA', { ...ALL_LINEAR, use_dora: true }],
  ['llama-bias', 'trained biases', { ...ALL_LINEAR, bias: 'all' }],
  ['granite', 'embedding and head', { r: 4, target_modules: ['embed_tokens', 'lm_head', 'k_proj'] }],
  ['granite', 'modules_to_save', { r: 4, target_modules: ['k_proj'], modules_to_save: ['lm_head', 'input_layernorm'] }],
  ['granitemoe', 'experts', EXPERTS],
  ['qwen3-moe', 'experts', EXPERTS],
  ['kimi-linear', 'experts', EXPERTS],
];
/** These can be trained further, and written as one adapter with what they gained. */
const PLAIN = ['rslora and patterns', "PEFT's defaults", 'experts'];

/** Those that `npm test` loads. */
const KEPT = ['qwen3-rslora-and-patterns', 'llama-DoRA', 'qwen3-moe-experts'];

const { values } = parseArgs({
  options: { only: { type: 'string', multiple: true }, 'write-fixtures': { type: 'boolean' } },
});
const python = pythonWith([...TRANSFORMERS, 'peft']);
const [runtime, scratch] = [createRuntime(), await mkdtemp(join(tmpdir(), 'temperkit-peft-'))];
const inPeft = (cases: readonly object[]) => z.array(z.array(z.number())).parse(inPython(python, 'adapters.py', cases));

async function scoreOf(base: string, tokens: number[]): Promise<Float32Array> {
  const model = await runtime.open({ base });
  return model.score({ tokens }).finally(() => model.close());
}

async function modelNamed(name: string) {
  const base = name === REAL ? name : join(FIXTURES, name);
  const { directory } = await runtime.describe(base);
  const question = { role: 'user', content: 'Where is the Louvre, and what hangs there?' } as const;
  const { tokens } =
    name === REAL
      ? encodePrompt(await loadChatFormat(directory), [question], {})
      : z.object({ tokens: z.array(z.int()) }).parse(JSON.parse(await readFile(join(base, 'expected.json'), 'utf8')));
  const [learningRate, spread] = name === REAL ? [3e-4, 0.005] : [3e-3, 0.03];
  return { name, base, tokens: [...tokens], learningRate, spread, before: await scoreOf(base, [...tokens]) };
}

/** Two sides would also agree on an adapter that does nothing. */
function requireChange(name: string, after: ArrayLike<number>, before: ArrayLike<number>): void {
  if (!(largestGap(after, before) > 10 * TOLERANCE)) throw new Error(`${name}: the adapter changes too little`);
}

async function keep(directory: string, tokens: number[], logprobs: number[]): Promise<void> {
  const target = join(FIXTURES, '../src/peft/fixtures', basename(directory));
  const config = JSON.parse(await readFile(join(directory, 'adapter_config.json'), 'utf8'));
  config.base_model_name_or_path = relative(target, config.base_model_name_or_path);
  await cp(join(directory, 'adapter_model.safetensors'), join(target, 'adapter_model.safetensors'));
  await writeFile(join(target, 'adapter_config.json'), `${JSON.stringify(config, null, 2)}\n`);
  await writeFile(join(target, 'expected.json'), `${JSON.stringify({ tokens, logprobs })}\n`);
}

try {
  const models = [];
  for (const name of values.only ?? [...(await readdir(FIXTURES)), REAL]) models.push(await modelNamed(name));
  const theirs = models.flatMap((model) => {
    // A tower's adapters would change nothing that text shows, and are refused.
    const textAlone = { ...ALL_LINEAR, exclude_modules: '.*(vision_tower|vision_model|connector|visual).*' };
    const own = VARIANTS.filter(([name]) => name === model.name);
    return [[model.name, 'all-linear', textAlone] as const, ...own].map(([name, variant, config]) => ({
      ...{ ...model, variant, config },
      directory: join(scratch, `${name}-${variant}`.replace(/[/ ]/g, '-')),
    }));
  });
  console.log(`Largest difference in log-probability from PEFT (limit ${TOLERANCE}):`);
  const scored = inPeft(theirs.map(({ before: _, ...made }) => made));
  const starts = models.map((model) => ({ ...model, name: `${model.name}, our adapter` }));
  for (const [index, { name, variant, directory, tokens, before, ...rest }] of theirs.entries()) {
    const ours = await scoreOf(directory, tokens);
    requireChange(`${name}, ${variant}`, ours, before);
    report(`${name}, PEFT's adapter: ${variant}`, ours, at(scored, index));
    if (values['write-fixtures'] && KEPT.includes(basename(directory)))
      await keep(directory, tokens, at(scored, index));
    if (!PLAIN.includes(variant)) continue;
    starts.push({ ...rest, name: `${name}, ${variant}, trained further`, base: directory, tokens, before: ours });
  }

  const cases: Case[] = [];
  for (const { name, base, tokens, learningRate, before } of starts) {
    const trial = { base, tokens, learningRate, train: { lora: { rank: 4, alpha: 6 } }, format: 'peft' } as const;
    cases.push({ name, ...(await exportedCase(runtime, scratch, trial)) });
    requireChange(name, at(cases, cases.length - 1).ours, before);
  }
  const loaded = inPeft(cases.map(({ name, directory, tokens }) => ({ name, directory, tokens })));
  for (const [index, { name, ours }] of cases.entries()) report(name, ours, at(loaded, index));
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
