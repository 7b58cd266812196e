export { createRolloutPool } from './pool.ts';
export type { Failure, Group, Job, RolloutPool, RolloutPoolOptions } from './types.ts';
