/** What train.ts trains: an untrained tiny model, sums to learn, and demonstrations of them. */
import { existsSync } from 'node:fs';
import { writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, type Message, pick, randomInt, type Task } from '@temperkit/core';
import { writeRandomModel } from '@temperkit/engine';

export async function toyModel(folder: string): Promise<string> {
  if (existsSync(`${folder}/model.safetensors`)) return folder;
  const { vocabularySize } = await writeTinyTokenizer(folder, {
    words: ['user\n', 'assistant\n', '<think>', '</think>'],
  });
  const shape = { hidden_size: 64, intermediate_size: 128, num_hidden_layers: 2, num_attention_heads: 4 };
  await writeRandomModel(
    folder,
    { model_type: 'llama', vocab_size: vocabularySize, initializer_range: 0.1, ...shape },
    { seed: 0 },
  );
  return folder;
}

export const tasks: Task[] = [1, 2, 3, 4, 5, 6, 7, 8].map((digit) => ({
  id: `${digit}`,
  messages: [{ role: 'user', content: `${digit}+1` }],
  answer: `${digit + 1}`,
}));

/** Half are wrong, and half think at length. */
export function demonstrations(seed: number): Message[][] {
  const random = createRandom(seed);
  return Array.from({ length: 16 }, () => {
    const { messages, answer } = pick(tasks, random);
    const content = `${Number(answer) - randomInt(random, 0, 1)}`;
    return [...messages, { role: 'assistant', content, reasoning_content: pick(['add', 'well, let me see'], random) }];
  });
}
