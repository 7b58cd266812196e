import type { ChatModel } from '@temperkit/core';
import { type GroupJudge, onePromptJudge, type RubricJudgeOptions, rubricJudge } from '@temperkit/reward-judge';
import type { JudgeSettings } from '../settings/judge.ts';

export type ProtocolSettings = Pick<
  JudgeSettings,
  'protocol' | 'constrain' | 'bracket' | 'maxCriteria' | 'temperature' | 'maxTokens' | 'answerTokens' | 'sigma'
>;

const LOCAL_REPLY_TOKENS = 256;

/** The judge that a recipe's keys, or the flags of the same names, describe. A local model's defaults suit a small one. */
export function createJudge(
  model: ChatModel,
  settings: ProtocolSettings & Pick<RubricJudgeOptions, 'allTooLong'>,
  isLocal: boolean,
): GroupJudge {
  const { bracket, maxCriteria, answerTokens, sigma, allTooLong, temperature = isLocal ? 0 : undefined } = settings;
  const { protocol = isLocal ? 'plain' : 'rubric', constrain = isLocal } = settings;
  const { maxTokens = isLocal ? LOCAL_REPLY_TOKENS : undefined } = settings;
  const common = { constrain, bracket, temperature, maxTokens, allTooLong, sigma: sigma ?? undefined };
  if (protocol === 'one-prompt') return onePromptJudge(model, common);
  return rubricJudge(model, { ...common, maxCriteria, answerTokens, style: protocol === 'plain' ? 'plain' : 'json' });
}
