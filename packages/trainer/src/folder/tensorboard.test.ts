import { appendFile, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { METRICS, openLogs } from './logs.ts';
import { withTensorBoard } from './tensorboard.ts';
import { headerEvent, scalarsEvent } from './tensorboard-events.ts';

const directory = await mkdtemp(join(tmpdir(), 'temperkit-trainer-'));
afterAll(() => rm(directory, { recursive: true }));

it("writes the bytes that TensorBoard 2.22's own RecordWriter and Event give", () => {
  expect(headerEvent(1.5).toString('hex')).toBe(
    '1800000000000000a37f4b2209000000000000f83f1a0d627261696e2e4576656e743a322a28646c',
  );
  expect(scalarsEvent(1.5, 300, Object.entries({ 'train/loss': 0.25, τ: 1e300 })).toString('hex')).toBe(
    '2c00000000000000f4aecc4509000000000000f83f10ac022a1e0a110a0a747261696e2f6c6f7373150000803e0a090a02cf84150000807f638e5f2c',
  );
});

it('follows the log when a resume cuts it back, and leaves what is not its own', async () => {
  const tagsOf = async (stage) => {
    const folder = join(directory, 'tensorboard', stage);
    const files = (await readdir(folder)).filter((name) => name.includes('tfevents'));
    const texts = await Promise.all(files.map((name) => readFile(join(folder, name), 'latin1')));
    return texts.map((text) => text.match(/brain|(train|validation)\/[a-z]/g));
  };
  const logs = await withTensorBoard(directory, await openLogs(directory, {}));
  await logs.append(METRICS, [{ type: 'step', stage: 'sft', step: 1, a: 1, z: null }]);
  const committed = await logs.flush();
  await logs.append(METRICS, [{ type: 'step', stage: 'sft', step: 2, b: 1 }]);
  await logs.append(METRICS, [{ type: 'step', stage: 'mopd', step: 1, c: 1 }]);
  expect(await tagsOf('sft')).toEqual([['brain', 'train/a', 'train/b']]);
  await appendFile(join(directory, METRICS), '{"torn');
  await writeFile(join(directory, 'tensorboard/notes.txt'), '');

  const resumed = await withTensorBoard(directory, await openLogs(directory, committed));
  await resumed.append(METRICS, [{ type: 'validation', stage: 'sft', step: 1, d: 1, best: true }]);
  expect(await tagsOf('sft')).toEqual([['brain', 'train/a', 'validation/d']]);
  expect((await readdir(join(directory, 'tensorboard'))).sort()).toEqual(['notes.txt', 'sft']);
});
