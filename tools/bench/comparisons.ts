import type { Comparison } from './comparison.ts';
import { gateway } from './gateway.ts';
import { k3Miniature } from './k3-miniature.ts';
import { moeReal } from './moe-real.ts';
import { moeTrain, moeTrainMini } from './moe-train.ts';
import { mxfp4Decode } from './mxfp4-decode.ts';
import { partialRollouts } from './partial-rollouts.ts';
import { resume } from './resume.ts';
import { rlRun } from './rl-run.ts';
import { scheduling } from './scheduling.ts';
import { specDecode } from './spec-decode.ts';
import { visionRlStep } from './vision-rl-step.ts';

/** They run in this order, after the workloads. */
export const COMPARISONS: readonly Comparison[] = [
  rlRun,
  visionRlStep,
  partialRollouts,
  resume,
  scheduling,
  moeTrain,
  moeTrainMini,
  moeReal,
  k3Miniature,
  gateway,
  mxfp4Decode,
  specDecode,
];
