import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, jsonLines, mean, randomInt } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { readMetrics } from '@temperkit/pipeline';
import { createTinkerRuntime } from '@temperkit/remote';
import { policyRow } from '@temperkit/rl';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { createWorkspace } from '../../apps/cli/src/testing/workspace.ts';
import { sha256OfFile } from '../../packages/engine/src/storage/file-hash.ts';
import { listTensors, readValues, writeTensors } from '../../packages/engine/src/weights/safetensors.ts';
import { runReadmeExample } from '../readme-example.ts';
import { startSkyRl } from './skyrl-server.ts';

const LORA = { rank: 8, alpha: 32 };
let [workspace, server, base] = [];

beforeAll(async () => {
  workspace = await createWorkspace();
  base = workspace.path('qwen');
  const words = ['system\n', 'user\n', 'assistant\n'];
  const { vocabularySize, stopToken } = await writeTinyTokenizer(base, { words });
  const qwen = { architectures: ['Qwen3ForCausalLM'], model_type: 'qwen3', head_dim: 16, initializer_range: 0.2 };
  const config = { ...llamaConfig({ vocabularySize, width: 64, layers: 2 }), ...qwen, eos_token_id: stopToken };
  // Values that bf16 holds exactly, since the engine serves them so, in a file that has the server compute in f32.
  await writeRandomModel(base, config, { seed: 0, dtype: 'bf16' });
  const file = join(base, 'model.safetensors');
  rewrite(file, (tensor) => readValues(tensor));
  writeFileSync(join(base, 'config.json'), JSON.stringify({ ...config, dtype: 'float32' }));
  server = await startSkyRl(base, workspace.path());
});
beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(server.log())));
afterAll(async () => {
  await server?.stop();
  await workspace.remove();
});

function rewrite(file, valuesOf) {
  const tensors = listTensors(file).map((tensor) => {
    const values = valuesOf(tensor);
    return { name: tensor.name, shape: tensor.shape, dtype: 'F32', pieces: () => [values] };
  });
  rmSync(file);
  writeTensors(file, tensors);
}

/** Returns an engine's checkpoint the random half of the adapters that the server has just drawn. */
function copyAdapters(directory) {
  const archive = readdirSync(server.checkpoints, { recursive: true }).find((name) => name.endsWith('.tar.gz'));
  execFileSync('tar', ['-xf', join(server.checkpoints, archive), '-C', workspace.path()]);
  const theirs = listTensors(workspace.path('adapter_model.safetensors'));
  const [file, manifestFile] = ['weights.safetensors', 'checkpoint.json'].map((name) => join(directory, name));
  rewrite(file, (ours) => {
    const { name } = ours;
    if (name.includes('lora_B')) return readValues(ours);
    const first = name.replace('qkv_proj', 'q_proj').replace('gate_up_proj', 'gate_proj');
    return readValues(theirs.find((tensor) => tensor.name.endsWith(first)) ?? expect.fail(`The server has no ${name}`));
  });
  const files = { 'weights.safetensors': { bytes: statSync(file).size, sha256: sha256OfFile(file) } };
  writeFileSync(manifestFile, JSON.stringify({ ...JSON.parse(readFileSync(manifestFile, 'utf8')), files }));
}

test('a step with advantages of both signs moves log-probabilities as the engine does', async () => {
  const [engine, tinker] = [createRuntime(), createTinkerRuntime({ url: server.url })];
  const remote = await tinker.open({ base, train: { lora: LORA } });
  onTestFinished(() => remote.close().then(() => Promise.all([engine.close(), tinker.close()])));
  const fresh = await engine.open({ base, train: { lora: LORA } });
  const checkpoint = await fresh.learner.save({ directory: workspace.path('adapters'), optimizer: false });
  copyAdapters(checkpoint.location);
  const local = await engine.open({ base, checkpoint, train: { lora: LORA }, resetOptimizer: true });

  // Lengths differ, so a mean over rows is not a mean over tokens, and the advantages add up to 0.
  const random = createRandom(1);
  const rows = await Promise.all(
    [1, -0.25, 0.5, -1.25].map(async (advantage, i) => {
      const tokens = Array.from({ length: 7 + 4 * i }, () => randomInt(random, 0, 255));
      const logprobs = Array.from(await local.score({ tokens })).slice(2);
      return policyRow({ tokens, mask: tokens.map((_, t) => Number(t > 2)), logprobs }, { advantage, temperature: 1 });
    }),
  );
  const [ours, theirs] = await Promise.all(
    [local, remote].map(async (model) => {
      const score = async () =>
        (await Promise.all(rows.map(({ tokens }) => model.score({ tokens })))).flatMap((all) => [...all]);
      const before = await score();
      await model.learner.accumulate(rows);
      // Under a large epsilon the update is the gradient, so a wrong scale would show. SkyRL does not clip.
      const { gradNorm } = await model.learner.step({ learningRate: 0.1, epsilon: 10, maxGradNorm: 1e6 });
      return { before, gradNorm, moves: (await score()).map((after, i) => after - before[i]) };
    }),
  );

  // An adapter that was stepped by the probe, or by this test, has left the base as it was.
  const bases = await Promise.all(
    [engine, tinker].map(async (runtime) => (await runtime.open({ base })).score(rows[0])),
  );
  expect([...bases[1]]).toEqual(Array.from(bases[0], (value) => expect.closeTo(value, 3)));

  const gap = (key) => Math.hypot(...ours[key].map((value, i) => value - theirs[key][i])) / Math.hypot(...ours[key]);
  const found = { before: gap('before'), moves: gap('moves'), largestMove: Math.max(...ours.moves.map(Math.abs)) };
  console.log({ ...found, gradNorms: [ours.gradNorm, theirs.gradNorm] });
  expect(found.before).toBeLessThan(1e-4);
  expect(found.largestMove).toBeGreaterThan(0.1);
  expect(found.moves).toBeLessThan(1e-3);
});

test("the README's example runs", async () => {
  expect(await runReadmeExample('packages/remote', { TINKER_URL: server.url, MODEL: base })).toContain('logprobs');
});

test('SFT, RL and MOPD run from a recipe, and the reward rises', async () => {
  // The demonstrations give each of four answers equally often, and only one is right.
  const tasks = (from, length) => Array.from({ length }, (_, i) => ({ prompt: `${from + i}?`, answer: 'a' }));
  const demonstrations = tasks(100, 64).map(({ prompt }, i) => ({ prompt, completion: 'abcd'[i % 4] }));
  const files = { 'shown.jsonl': demonstrations, 'asked.jsonl': tasks(200, 32), 'unseen.jsonl': tasks(300, 48) };
  for (const [name, rows] of Object.entries(files)) writeFileSync(workspace.path(name), jsonLines(rows));
  const recipe = {
    model: { base: './qwen', lora: LORA },
    runtime: { tinker: { url: server.url } },
    domains: { letters: { train: 'asked.jsonl', test: 'unseen.jsonl', verifier: 'exact' } },
    sft: { data: 'shown.jsonl', epochs: 6, batchSize: 16, learningRate: 5e-3 },
    rollouts: { groups: 2, groupSize: 8, maxTokens: 3 },
    rl: { steps: 10, learningRate: 2e-3 },
    mopd: { steps: 10, groups: 16, groupSize: 1, learningRate: 2e-3, sft: { steps: 0 } },
    eval: { samples: 1, base: false, greedy: false },
    export: false,
  };
  writeFileSync(workspace.path('tinker.json'), JSON.stringify(recipe));
  const { evals, maxLogprobGap } = await workspace.json('run tinker.json --out run');

  const scores = Object.fromEntries(evals.map(({ model, score }) => [model, score]));
  const steps = (await readMetrics(workspace.path('run'))).filter(({ stage }) => stage.startsWith('rl'));
  const [first, last] = [steps.slice(0, 3), steps.slice(-3)].map((some) =>
    mean(some.map(({ values }) => values.reward)),
  );
  console.log({ ...scores, first, last, maxLogprobGap });
  expect(last).toBeGreaterThan(first + 0.2);
  expect(scores.expert).toBeGreaterThan(scores['cold-start'] + 0.3);
  expect(scores.student).toBeGreaterThan(scores['cold-start'] + 0.3);
});
