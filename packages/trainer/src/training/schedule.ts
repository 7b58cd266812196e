export interface Schedule {
  learningRate: number;
  /** Default `constant`. */
  schedule?: 'constant' | 'linear' | 'cosine';
  warmupSteps?: number;
}

/** The rate for the step that follows `step` others. It rises to its peak, then falls towards 0 and never reaches it. */
export function learningRateAt(settings: Schedule, step: number, steps: number): number {
  const { learningRate, schedule = 'constant', warmupSteps = 0 } = settings;
  if (step < warmupSteps) return (learningRate * (step + 1)) / (warmupSteps + 1);
  if (schedule === 'constant') return learningRate;
  const progress = (step - warmupSteps) / (steps - warmupSteps);
  return learningRate * (schedule === 'linear' ? 1 - progress : (1 + Math.cos(Math.PI * progress)) / 2);
}
