import { createLimiter, InputError, type Model } from '@temperkit/core';
import type { DraftTrainer } from './draft/trainer.ts';
import type { LocalModel } from './local-model.ts';

/** A frozen model whose learner trains its draft head. No step changes what it samples, so its version stays. */
export function withDraftLearner(model: LocalModel, trainer: DraftTrainer): Model & Pick<LocalModel, 'gauges'> {
  let closed = false;
  const open = (): DraftTrainer => {
    if (closed) throw new InputError('The model is closed.');
    return trainer;
  };
  // Calls take effect in the order in which they were made, though images take time to encode.
  const inTurn = createLimiter(1);
  return {
    version: model.version,
    gauges: model.gauges,
    sample: (request) => model.sample(request),
    score: (request) => model.score(request),
    learner: {
      accumulate: (rows) => inTurn(async () => open().accumulate(rows)),
      step: (options = {}) => inTurn(async () => ({ ...open().step(options), version: model.version })),
      async save({ directory, optimizer = true } = {}) {
        if (!directory) throw new InputError('save: the engine keeps checkpoints in folders. Give a directory.');
        return inTurn(async () => open().save(directory, optimizer));
      },
    },
    async close() {
      await inTurn(async () => {
        if (!closed) trainer.close();
        closed = true;
      });
      await model.close();
    },
  };
}
