/**
 * Checks our log-probabilities against transformers in f32, live: a real model, each family's fixture, and the folders
 * that we export after training them. It also trains one fixture with our Muon and with PyTorch's.
 * `npm run parity -- [--model NAME_OR_FOLDER] [--backend native|wasm] [--only FIXTURE] [--untrained]`
 */
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { encodePrompt, loadChatFormat } from '@temperkit/chat';
import type { TrainMode } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { z } from 'zod';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import {
  type Case,
  checkAgainstTransformers,
  exportedCase,
  FIXTURES,
  inPython,
  largestGap,
  report,
  STEPS,
  TOLERANCE,
  trainOn,
} from './compare.ts';

const MODES: Record<string, TrainMode> = { full: 'full', 'merged LoRA': { lora: { rank: 4 } } };
const MUON_FIXTURE = 'qwen3-moe';
const PROMPT =
  'A ferry carries 48 cars on each crossing and crosses 7 times a day. On Sunday two crossings are cancelled and the ' +
  'rest run three quarters full. How many fewer cars cross on Sunday than on a full day? Explain each step, then ' +
  'write it as a Python function, and give the answer in French as well: « combien de voitures en moins ? »';

const { values } = parseArgs({
  options: {
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' },
    backend: { type: 'string', default: 'native' },
    untrained: { type: 'boolean' },
    only: { type: 'string', multiple: true },
  },
});
const python = pythonWith(TRANSFORMERS);
process.chdir(process.env.INIT_CWD ?? '.');
const runtime = createRuntime({ backend: z.enum(['native', 'wasm', 'tensorflow']).parse(values.backend) });
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-parity-'));

/** Both sides start from an f32 copy, since we would serve a 16-bit model's new weights rounded. */
async function compareMuon({ name, directory: base, tokens, ours: before }: Case): Promise<void> {
  const directory = join(scratch, 'muon');
  await runtime.export?.({ base, directory, dtype: 'f32' });
  const settings = { learningRate: 3e-3, weightDecay: 0.1 };
  const model = await runtime.open({ base: directory, train: 'full' });
  await trainOn(model, tokens, { optimizer: 'muon', ...settings });
  const ours = await model.score({ tokens });
  if (!(largestGap(ours, before) > 100 * TOLERANCE)) throw new Error(`${name}, Muon: training changed too little`);
  const theirs = z
    .array(z.number())
    .parse(inPython(python, 'muon.py', { directory, tokens, steps: STEPS, ...settings }));
  report(`${name}, after ${STEPS} steps of our Muon and of PyTorch's`, ours, theirs);
}

/** The model as it is, then as exported after each kind of training. */
async function casesOf(name: string, base: string, tokens: number[], learningRate: number): Promise<Case[]> {
  console.error(`Scoring and training ${name}`);
  const untrained = await runtime.open({ base });
  const before = await untrained.score({ tokens });
  await untrained.close();
  const cases = [{ name, directory: base, tokens, ours: before }];

  for (const [mode, train] of Object.entries(values.untrained ? {} : MODES)) {
    const trained = await exportedCase(runtime, scratch, { base, train, tokens, learningRate });
    const change = largestGap(trained.ours, before);
    if (!(change > 10 * TOLERANCE)) throw new Error(`${name}, ${mode}: training changed too little`);
    cases.push({ name: `${name}, exported (${mode})`, ...trained });
  }
  return cases;
}

try {
  const cases: Case[] = [];
  for (const family of values.only ?? (await readdir(FIXTURES))) {
    const expected = JSON.parse(await readFile(join(FIXTURES, family, 'expected.json'), 'utf8'));
    const { tokens } = z.object({ tokens: z.array(z.int()) }).parse(expected);
    cases.push(...(await casesOf(family, join(FIXTURES, family), tokens, 3e-3)));
  }
  if (!values.only) {
    const { directory } = await runtime.describe(values.model);
    const { tokens } = encodePrompt(await loadChatFormat(directory), [{ role: 'user', content: PROMPT }], {});
    cases.push(...(await casesOf(values.model, resolve(directory), [...tokens], 1e-4)));
  }

  checkAgainstTransformers(python, cases);
  const forMuon = cases.find(({ name }) => name === MUON_FIXTURE);
  if (forMuon) await compareMuon(forMuon);
} finally {
  await runtime.close();
  await rm(scratch, { recursive: true });
}
