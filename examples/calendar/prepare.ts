import { join } from 'node:path';
import type { Prepare } from '../prepare.ts';
import { drawTasks, drawTrainTasks } from './dataset.ts';
import { readWorkBench } from './workbench.ts';

const buildDataset = () => ({
  train: drawTrainTasks(3100),
  validation: drawTasks('validation', 200),
});

const prepare: Prepare = async ({ benchmarks }) => {
  if (!benchmarks) return { files: buildDataset(), settings: ['domains.calendar.test='] };
  return { files: { ...buildDataset(), test: await readWorkBench(join(benchmarks, 'workbench')) } };
};
export default prepare;
