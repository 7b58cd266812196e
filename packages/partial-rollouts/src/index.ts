export { createRolloutPool } from './pool.ts';
export type { Failure, Group, Job, Load, PoolStatus, RolloutPool, RolloutPoolOptions, Throttle } from './types.ts';
