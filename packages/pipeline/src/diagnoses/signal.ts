/** Attempts that RL can learn nothing from: ungraded, cut off, or all rewarded alike. */
import {
  FEWEST_STEPS_FOR_A_TREND,
  firstQuarter,
  hasBudget,
  lastQuarter,
  meanOf,
  type StageCurve,
  valuesOf,
} from './curve.ts';
import { type Finding, fixed, percent } from './diagnosis.ts';

const LOST_SHARE = 0.1;
/** A judge that goes by the order alone has 1, and a coin 0.5. */
const FLIP_RATE = 0.6;
const CUT_OFF_SHARE = 0.25;
const FLAT_SHARE = 0.9;
const FEWEST_FLAT_STEPS = 3;
const SOLVED_REWARD = 0.9;
const GROWTH = 1.5;
/** Or a reply that grows from one token to two would count. */
const LEAST_GROWTH_TOKENS = 4;
/** A gain in reward that longer replies are worth. */
const GAIN = 0.05;

const domainOf = ({ labels }: StageCurve): string => `domains.${labels?.domain ?? 'NAME'}`;

export function graderFailing(stage: StageCurve): Finding | undefined {
  const { steps } = stage;
  // A step with no outage logs no share of them.
  const lost = meanOf(
    steps.map(({ step, outageShare = 0, ungradedShare = 0 }) => ({
      step,
      lost: 1 - (1 - outageShare) * (1 - ungradedShare),
    })),
    'lost',
  );
  const flipRate = meanOf(steps, 'judgeFlipRate');
  const [hasJudge, judge] = [!Number.isNaN(flipRate), `${domainOf(stage)}.judge`];
  if (lost >= LOST_SHARE) {
    const setting = hasJudge ? judge : domainOf(stage);
    const text = `${percent(lost)} of the attempts got no reward, and were not trained on. Check ${setting}, and whatever it calls.`;
    return { name: hasJudge ? 'judge-failing' : 'grader-failing', setting, text };
  }
  if (!(flipRate >= FLIP_RATE)) return undefined;
  const text =
    `${percent(flipRate)} of its verdicts changed when the two replies swapped places, so it goes by their order. ` +
    `Give ${judge} a stronger model, and measure it with ${judge}.calibration.`;
  return { name: 'judge-failing', setting: judge, text };
}

export function repliesCutOff({ steps }: StageCurve): Finding | undefined {
  const share = meanOf(steps, 'truncatedShare');
  if (!(share >= CUT_OFF_SHARE)) return undefined;
  const turns = steps.some(({ turns }) => turns !== undefined) ? ", or the harness's limits.turns" : '';
  const text = `${percent(share)} of the attempts ran into a limit before they had ended. Unless they are loops, raise rollouts.maxTokens${turns}.`;
  return { name: 'replies-cut-off', setting: 'rollouts.maxTokens', text };
}

function causeOfFlatGroups(stage: StageCurve, isConstant: boolean): { setting: string; advice: string } {
  const [reward, setting] = [meanOf(stage.steps, 'reward'), domainOf(stage)];
  const grader = `Check that the grader of ${setting} tells right from wrong.`;
  if (reward >= SOLVED_REWARD) return { setting, advice: `${grader} If it does, use harder tasks.` };
  if (reward <= 0.1) return { setting, advice: `${grader} If it does, use easier tasks, or more SFT.` };
  if (isConstant) return { setting, advice: grader };
  const advice = 'Each task always ends the same way, so raise rollouts.temperature or rollouts.groupSize.';
  return { setting: 'rollouts.temperature', advice };
}

export function constantReward(stage: StageCurve): Finding | undefined {
  const { steps } = stage;
  const [share, reward] = [meanOf(steps, 'flatGroupShare'), meanOf(steps, 'reward')];
  if (steps.length < FEWEST_FLAT_STEPS || Number.isNaN(share)) return undefined;
  const rewards = [...valuesOf(steps, 'reward'), ...valuesOf(stage.validations, 'score')];
  const isConstant = rewards.every((each) => Math.abs(each - reward) < 1e-9);
  // The grader does fail some attempts, and the tasks are solved, so the stage has only its budget to teach.
  if (hasBudget(stage) && !isConstant && reward >= SOLVED_REWARD) return undefined;
  // A budget tells attempts apart even under a constant reward. That is all there is to learn if every one is right.
  const isHidden = hasBudget(stage) && isConstant && reward < 1;
  const hasLearned = meanOf(lastQuarter(steps), 'reward') > meanOf(firstQuarter(steps), 'reward') + 2 * GAIN;
  if (!isHidden && (share < FLAT_SHARE || hasLearned)) return undefined;
  const { setting, advice } = causeOfFlatGroups(stage, isConstant);
  const evidence = isConstant
    ? `The reward was ${fixed(reward)} at every step`
    : `In ${percent(share)} of the groups every attempt got the same reward, on average ${fixed(reward)}`;
  return { name: 'constant-reward', setting, text: `${evidence}, and RL learns only from differences. ${advice}` };
}

export function growingLength({ steps }: StageCurve): Finding | undefined {
  const [first, last] = [firstQuarter(steps), lastQuarter(steps)];
  const [before, after] = [meanOf(first, 'sampledTokens'), meanOf(last, 'sampledTokens')];
  const [worse, better] = [meanOf(first, 'reward'), meanOf(last, 'reward')];
  const hasGrown = after >= Math.max(GROWTH * before, before + LEAST_GROWTH_TOKENS);
  if (steps.length < FEWEST_STEPS_FOR_A_TREND || !hasGrown || better > worse + GAIN) return undefined;
  const text =
    `Attempts grew from ${before.toFixed(0)} to ${after.toFixed(0)} tokens, while the reward went from ` +
    `${fixed(worse)} to ${fixed(better)}. Give the stage a budget in rl.efforts.`;
  return { name: 'growing-length', setting: 'rl.efforts', text };
}
