import { join } from 'node:path';
import { visualTasks } from '@temperkit/environments';
import type { Prepare } from '../prepare.ts';

const prepare: Prepare = async ({ benchmarks, flag }) => {
  const tasks = await visualTasks({ count: Number(flag('--pictures') ?? 2200), seed: 1, kinds: ['squares'] });
  return {
    files: { sft: tasks.map(({ messages, answer }) => ({ messages, answer })) },
    settings: benchmarks ? [`domains.squares.test=${join(benchmarks, 'blindtest', 'nested-squares.jsonl')}`] : [],
  };
};
export default prepare;
