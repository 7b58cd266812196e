import { join } from 'node:path';
import type { Prepare } from '../prepare.ts';
import { drawPlans, drawTasks } from './dataset.ts';
import { readWorkBench } from './workbench.ts';

const TASKS = 2000;

const buildDataset = () => ({
  train: drawTasks('train', TASKS),
  validation: drawTasks('validation', 200),
  sft: drawPlans(3000, TASKS),
});

const prepare: Prepare = async ({ benchmarks }) => {
  if (!benchmarks) return { files: buildDataset(), settings: ['domains.calendar.test='] };
  return { files: { ...buildDataset(), test: await readWorkBench(join(benchmarks, 'workbench')) } };
};
export default prepare;
