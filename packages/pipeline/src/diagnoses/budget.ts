/**
 * A budget that the model cannot meet and still be right.
 *
 * A sound stage also begins with many correct attempts over budget, since that is what it learns from. It is told apart
 * by its end: the share has fallen, and the score has not.
 */
import {
  FEWEST_STEPS_FOR_A_TREND,
  fallOf,
  firstQuarter,
  hasBudget,
  lastQuarter,
  meanOf,
  quartersOf,
  type StageCurve,
} from './curve.ts';
import { type Finding, fixed, percent } from './diagnosis.ts';

const OVER = 'correctOverBudgetShare';
const MOST = 0.5;
/** So many that even a stage of a few steps cannot be expected to recover. */
const NEARLY_ALL = 0.9;
/** A low effort is meant to trade some of its score for tokens, but to keep this share. */
const KEPT_SHARE = 0.75;

/** The model learned to be short and wrong. A high rate does its damage at once, and does not shorten replies. */
function gaveUp(stage: StageCurve): string | undefined {
  const { steps } = stage;
  const fall = fallOf(stage, KEPT_SHARE);
  if (!fall) return undefined;
  // The best quarter of a short stage is partly luck, so a reward that ends above its start has not fallen.
  if (fall.measure === 'reward' && fall.to >= meanOf(firstQuarter(steps), 'reward')) return undefined;
  const before = steps.filter(({ reward = 0 }) => reward >= fall.from / 2);
  const share = Math.max(...quartersOf(before).map((quarter) => meanOf(quarter, OVER) || 0));
  const [long, short] = [meanOf(firstQuarter(steps), 'tokens'), meanOf(lastQuarter(steps), 'tokens')];
  if (!(before.length > 2 && share > MOST / 2 && short < long)) return undefined;
  return (
    `With ${percent(share)} of the correct attempts over budget, the model learned to be short and wrong: ` +
    `the ${fall.measure} fell from ${fixed(fall.from)} to ${fixed(fall.to)}.`
  );
}

function neverMet({ steps, validations }: StageCurve): string | undefined {
  const isLong = steps.length >= FEWEST_STEPS_FOR_A_TREND;
  // Training's budget waits for the model, and may never reach the target that validation holds it to.
  const [trained, validated = Number.NaN] = [meanOf(lastQuarter(steps), OVER), validations.at(-1)?.[OVER]];
  const isValidated = steps.length > 0 && validations.at(-1)?.step === steps.at(-1)?.step;
  const share = isValidated && !(trained >= validated) ? validated : trained;
  if (!(share > (isLong ? MOST : NEARLY_ALL)) || (!isLong && !(trained > MOST))) return undefined;
  return `By its last steps, ${percent(share)} of the correct attempts were still over budget.`;
}

export function budgetTooTight(stage: StageCurve, hasCollapsed: boolean): Finding | undefined {
  if (!hasBudget(stage)) return undefined;
  // What a collapsed model still gets right says nothing of the budget.
  const evidence = gaveUp(stage) ?? (hasCollapsed ? undefined : neverMet(stage));
  if (!evidence) return undefined;
  const { domain = 'NAME', effort = 'EFFORT' } = stage.labels ?? {};
  const setting = `rl.efforts.${effort}.multiplier`;
  const text =
    `${evidence} Raise ${setting}, or domains.${domain}.multipliers.${effort} for this domain alone. ` +
    'If no short way to answer exists yet, add one to the SFT data.';
  return { name: 'budget-too-tight', setting, text };
}
