import type { Diagnosis, MetricsLine, StageDescription } from '@temperkit/trainer';
import { budgetTooTight } from './budget.ts';
import { curveOf, type StageCurve } from './curve.ts';
import { diagnosis, type Finding } from './diagnosis.ts';
import { learningRateTooHigh } from './learning-rate.ts';
import { constantReward, graderFailing, growingLength, repliesCutOff } from './signal.ts';

/** One fault brings others with it: a damaged model runs on, and attempts that are cut off all score 0. So causes go first. */
function causeOf(stage: StageCurve): Finding | undefined {
  const damage = learningRateTooHigh(stage);
  // A student's rewards are not trained on, and its lengths are its teachers'.
  if (stage.kind === 'mopd') return damage ?? repliesCutOff(stage);
  return (
    graderFailing(stage) ??
    budgetTooTight(stage, damage !== undefined) ??
    damage ??
    repliesCutOff(stage) ??
    constantReward(stage) ??
    growingLength(stage)
  );
}

/** What went wrong in a stage, from its lines of `metrics.jsonl`. A stage that went well gets nothing. */
export function diagnoseStage(stage: StageDescription, lines: readonly MetricsLine[]): Diagnosis[] {
  const { id, kind, labels } = stage;
  const cause = causeOf({ id, kind, labels, ...curveOf(lines) });
  return cause ? [diagnosis(cause.name, { stage: id, setting: cause.setting }, cause.text)] : [];
}
