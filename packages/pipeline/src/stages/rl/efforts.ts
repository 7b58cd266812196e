import type { Effort } from '@temperkit/core';
import { type DomainSettings, hasTasks } from '../../settings/common.ts';
import type { RlSettings } from './schema.ts';

/** One link in a domain's chain of experts. */
export interface ExpertSettings {
  effort: Effort | null;
  steps: number;
  learningRate: number;
  /** It starts where the first expert did, and not from the one before it. */
  restarts?: true;
  /** Absent when the expert has no length limit. */
  multiplier?: { start: number; target: number };
}

const TRAINING_ORDER = ['max', 'high', 'low'] as const;
/** Where annealing starts after an expert with no limit, whose attempts may have grown well past their budgets. */
const START_AFTER_NO_LIMIT = 3;

/** The experts that a recipe trains for a domain, in order, with every default and override applied. */
export function expertChain(rl: RlSettings | undefined, settings: DomainSettings): ExpertSettings[] {
  if (!rl || !hasTasks(settings, 'train')) return [];
  if (!rl.efforts) return [{ effort: null, steps: rl.steps, learningRate: rl.learningRate }];
  const chain: ExpertSettings[] = [];
  for (const effort of TRAINING_ORDER) {
    const own = rl.efforts[effort];
    if (!own) continue;
    const target = settings.multipliers?.[effort] ?? own.multiplier;
    const restarts = own.from === 'cold-start';
    const previous = restarts ? undefined : chain.at(-1);
    const inherited = previous && (previous.multiplier?.target ?? Math.max(START_AFTER_NO_LIMIT, target ?? 0));
    const start = own.startMultiplier ?? inherited;
    chain.push({
      effort,
      ...(restarts && { restarts }),
      steps: own.steps ?? rl.steps,
      learningRate: own.learningRate ?? rl.learningRate,
      multiplier: target === null ? undefined : { start: start ?? target, target },
    });
  }
  return chain;
}

/** In the order that they are trained. */
export const effortsIn = (rl: RlSettings | undefined): Effort[] =>
  TRAINING_ORDER.filter((effort) => rl?.efforts?.[effort]);
