import { deriveSeed, type ModelOnDemand, onDemand } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { StageResult, Warning } from '@temperkit/trainer';
import { type JudgeSession, openSession } from '../../judge/session.ts';
import { type Inputs, identityOf } from './stage.ts';

export interface JudgeOptions {
  /** The run folder. Without one nothing is kept. */
  directory?: string;
  /** Called once a judge is needed. `identity` changes with the weights. */
  coldStart(): { model: StageResult['model']; identity: unknown };
}

/** Gives the domains' judges what only a run has: a folder, and a cold start. What it returns ends their calls. */
export function startJudges(inputs: Inputs, { directory, coldStart }: JudgeOptions): () => Promise<void> {
  const { recipe, runtime, format, template, emit } = inputs;
  const { temperature, topP, maxTokens } = recipe.rollouts;
  const sampling = { temperature, topP, maxTokens };
  const seed = deriveSeed(recipe.seed, 'baselines');
  const ending = new AbortController();
  const underWay = new Set<Promise<unknown>>();
  const sessions: Promise<JudgeSession>[] = [];
  let frozen: ModelOnDemand | undefined;
  const identity = (): string =>
    digest([identityOf(inputs, coldStart().identity), format.fingerprint, template, recipe.model.templateVariables]);

  for (const domain of inputs.domains) {
    if (!domain.judge) continue;
    const { settings, found } = domain.judge;
    const baselineId = (): string => digest([identity(), domain.grading, sampling, recipe.seed]);
    let opening: Promise<JudgeSession> | undefined;
    const session = (): Promise<JudgeSession> => {
      if (opening) return opening;
      frozen ??= onDemand(runtime, coldStart().model);
      const own = { sampler: frozen, identity: identity(), sampling, seed };
      opening = openSession({ domain, settings, found, format, coldStart: own, baselineId: baselineId(), directory });
      sessions.push(opening);
      return opening;
    };
    const warn = (warning: Warning): void => emit({ type: 'warning', ...warning });
    domain.judge.host = { session, baselineId, signal: ending.signal, underWay, warn };
  }

  return async () => {
    ending.abort();
    await Promise.allSettled(underWay);
    // A failure to open, or to save the accounts, has already reached whoever asked for a grade.
    await Promise.allSettled(sessions.map(async (session) => (await session).close()));
    await frozen?.close();
  };
}
