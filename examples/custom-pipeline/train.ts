/** SFT, then group RL with partial rollouts under a token budget, from the packages alone. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { applyBudget, tokensUsed } from '@temperkit/budget-control';
import {
  createRecorder,
  encodeConversation,
  loadChatFormat,
  type RecorderState,
  writeTinyTokenizer,
} from '@temperkit/chat';
import { at, createRandom, deriveSeed, pick, randomInt, type Task, type Trajectory } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { numberEnvironment } from '@temperkit/environments';
import { createRolloutPool } from '@temperkit/partial-rollouts';
import { groupAdvantages, policyRow, sftRow } from '@temperkit/rl';

// An untrained model. Any Hugging Face folder with a chat template would do.
const base = await mkdtemp(join(tmpdir(), 'custom-pipeline-'));
const { vocabularySize } = await writeTinyTokenizer(base, { words: ['user\n', 'assistant\n', '<think>', '</think>'] });
const shape = {
  hidden_size: 64,
  intermediate_size: 128,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  initializer_range: 0.1,
};
await writeRandomModel(base, { model_type: 'llama', vocab_size: vocabularySize, ...shape }, { seed: 0 });
const [runtime, format, random] = [createRuntime(), await loadChatFormat(base), createRandom(0)];
const model = await runtime.open({ base, train: 'full' });
const { learner } = model;
if (!learner) throw new Error('This runtime cannot train.');

function* tasks(): Generator<Task, never> {
  for (let id = 0; ; id++) {
    const digit = randomInt(random, 1, 8);
    yield { id: `${id}`, messages: [{ role: 'user', content: `${digit}+1` }], answer: `${digit + 1}` };
  }
}

// SFT, on demonstrations of which half are wrong, and half think at length.
for (let step = 0; step < 150; step++) {
  const rows = Array.from({ length: 16 }, () => {
    const { messages, answer } = tasks().next().value;
    const [content, reasoning_content] = [
      `${Number(answer) - randomInt(random, 0, 1)}`,
      pick(['add', 'well, let me see'], random),
    ];
    return encodeConversation(format, [...messages, { role: 'assistant', content, reasoning_content }]).map(sftRow);
  });
  await learner.accumulate(rows.flat());
  await learner.step({ learningRate: 3e-3 });
}

// A round ends when three quarters of its attempts have. The rest are paused, and go on in the next.
const pool = createRolloutPool<Task, RecorderState, Trajectory>({
  ...{ tasks: tasks(), groups: 8, groupSize: 8, lambda: 0.75 },
  async run({ task, taskIndex, attempt, state, signal }) {
    const recorder = createRecorder({ sampler: model, format, seed: deriveSeed(taskIndex, attempt), state });
    const { finishReason } = await recorder.complete({ messages: task.messages, maxTokens: 24, signal });
    return finishReason === 'aborted'
      ? { done: false, state: recorder.snapshot() }
      : { done: true, result: recorder.trajectory() };
  },
});

const environment = numberEnvironment();
for (let step = 1; step <= 80; step++) {
  const seen: { reward: number | null; used: number }[] = [];
  for (const { task, results } of await pool.next()) {
    const rewards = await environment.grade(task, results);
    const group = results.map((one, i) => ({
      reward: rewards[i] ?? null,
      used: tokensUsed(one.tokenCounts, 'thinking'),
    }));
    const advantages = groupAdvantages(group.map((one) => applyBudget({ ...one, budget: 8, multiplier: 1 })));
    const rows = advantages.flatMap((advantage, i) =>
      advantage ? at(results, i).spans.map((span) => policyRow(span, { advantage, temperature: 1 })) : [],
    );
    await learner.accumulate(rows);
    seen.push(...group);
  }
  await learner.step({ learningRate: 3e-4 });
  const mean = (key: 'reward' | 'used') =>
    (seen.reduce((sum, one) => sum + (one[key] ?? 0), 0) / seen.length).toFixed(2);
  console.log(`step ${step}: ${mean('reward')} right, ${mean('used')} tokens`);
}
await runtime.close();
await rm(base, { recursive: true });
