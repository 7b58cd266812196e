import { InputError, type Model } from '@temperkit/core';
import type { DraftTrainer } from './draft/trainer.ts';
import type { LocalModel } from './local-model.ts';

/** A frozen model whose learner trains its draft head. No step changes what it samples, so its version stays. */
export function withDraftLearner(model: LocalModel, trainer: DraftTrainer): Model & Pick<LocalModel, 'gauges'> {
  let closed = false;
  const open = (): DraftTrainer => {
    if (closed) throw new InputError('The model is closed.');
    return trainer;
  };
  return {
    version: model.version,
    gauges: model.gauges,
    sample: (request) => model.sample(request),
    score: (request) => model.score(request),
    learner: {
      accumulate: async (rows) => open().accumulate(rows),
      step: async (options = {}) => ({ ...open().step(options), version: model.version }),
      async save({ directory, optimizer = true } = {}) {
        if (!directory) throw new InputError('save: the engine keeps checkpoints in folders. Give a directory.');
        return open().save(directory, optimizer);
      },
    },
    async close() {
      if (!closed) trainer.close();
      closed = true;
      await model.close();
    },
  };
}
