/** Draft heads for the engine's tests. */
import { join } from 'node:path';
import type { Model, Row, TrainDraftOptions } from '@temperkit/core';
import type { LocalRuntime } from '../local-runtime.ts';
import { randomTokens, rowOf, scratchDirectory, VOCABULARY } from './fixtures.ts';

export const ALL_IDS = Array.from({ length: VOCABULARY }, (_, id) => id);
export const PROMPTS = [3, 5, 18].map((length) => randomTokens(length, length));

/** The model's own replies to `PROMPTS`, decoded greedily. */
export function ownRows(model: Model): Promise<Row[]> {
  return Promise.all(
    PROMPTS.map(async (prompt) => {
      const { tokens } = await model.sample({ prompt, maxTokens: 16, seed: 0, temperature: 0 });
      return rowOf([...prompt, ...tokens], prompt.length);
    }),
  );
}

/** Trains a head on those replies, and returns its folder. */
export async function trainedDraft(
  runtime: LocalRuntime,
  options: Partial<TrainDraftOptions> & { base: string },
  updates: number,
): Promise<string> {
  const model = await runtime.trainDraft({ vocabulary: ALL_IDS, ...options });
  const rows = updates > 0 ? await ownRows(model) : [];
  for (let update = 0; update < updates; update++) {
    await model.learner?.accumulate(rows);
    await model.learner?.step({ optimizer: 'muon', learningRate: 0.08 * (1 - update / updates) });
  }
  const directory = join(scratchDirectory(), 'head');
  await model.learner?.save({ directory, optimizer: false });
  await model.close();
  return directory;
}
