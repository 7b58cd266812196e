export type { Attempt, Sampling } from './attempts/attempt.ts';
export {
  type Agent,
  createDomain,
  type Domain,
  type DomainOptions,
  drawHarness,
  type ExternalAgent,
  type Harness,
  hasAgent,
} from './attempts/domain.ts';
export { type Graded, type GradedAttempt, gradeGroup, isUngraded } from './groups/grade.ts';
export { ATTEMPTS_IN_FLIGHT, forEachTask, type Measurement, measure, readOutcomes } from './groups/measure.ts';
export {
  type GradedGroup,
  type Lengths,
  lengthsOf,
  logLineOf,
  type Outcomes,
  outcomeOf,
  outcomesSchema,
} from './groups/metrics.ts';
export { type Group, sampleGroup } from './groups/sample.ts';
export type { Assignment, RoundsOptions } from './rounds/pool.ts';
export { provenanceOf, type Rounds, startRounds } from './rounds/rounds.ts';
export { type RolloutWorkerOptions, rolloutWorker } from './workers/handler.ts';
export type { Workers } from './workers/jobs.ts';
