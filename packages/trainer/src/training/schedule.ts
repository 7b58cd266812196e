export interface Schedule {
  learningRate: number;
  /** Default `constant`. `wsd` (warmup, stable, decay) lets `steps` change until its decay begins. */
  schedule?: 'constant' | 'linear' | 'cosine' | 'wsd';
  warmupSteps?: number;
}

/** The share of its steps over which `wsd` falls. */
export const DECAY_SHARE = 0.25;

/** The rate for the step that follows `step` others. It rises to its peak, then falls towards 0 and never reaches it. */
export function learningRateAt(settings: Schedule, step: number, steps: number): number {
  const { learningRate, schedule = 'constant', warmupSteps = 0 } = settings;
  if (step < warmupSteps) return (learningRate * (step + 1)) / (warmupSteps + 1);
  if (schedule === 'constant') return learningRate;
  if (schedule === 'wsd') return learningRate * Math.min(1, (steps - step) / (DECAY_SHARE * steps));
  const progress = (step - warmupSteps) / (steps - warmupSteps);
  return learningRate * (schedule === 'linear' ? 1 - progress : (1 + Math.cos(Math.PI * progress)) / 2);
}
