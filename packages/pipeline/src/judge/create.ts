import { type ChatModel, InputError } from '@temperkit/core';
import {
  choiceJudge,
  type GroupJudge,
  onePromptJudge,
  type RubricJudgeOptions,
  rubricJudge,
} from '@temperkit/reward-judge';
import { type JudgeSettings, usesRubric } from '../settings/judge.ts';

export type ProtocolSettings = Pick<
  JudgeSettings,
  | 'protocol'
  | 'rubric'
  | 'constrain'
  | 'bracket'
  | 'maxCriteria'
  | 'temperature'
  | 'maxTokens'
  | 'answerTokens'
  | 'sigma'
>;

const LOCAL_REPLY_TOKENS = 256;

/** The judge that a recipe's keys, or the flags of the same names, describe. A local model's defaults suit a small one. */
export function createJudge(
  model: ChatModel,
  settings: ProtocolSettings & Pick<RubricJudgeOptions, 'allTooLong'>,
  isLocal: boolean,
): GroupJudge {
  const {
    rubric,
    bracket,
    maxCriteria,
    answerTokens,
    sigma,
    allTooLong,
    temperature = isLocal ? 0 : undefined,
  } = settings;
  const { protocol = isLocal ? 'plain' : 'rubric', constrain = isLocal } = settings;
  const { maxTokens = isLocal ? LOCAL_REPLY_TOKENS : undefined } = settings;
  if (rubric && !usesRubric(protocol)) throw new InputError(`The ${protocol} protocol reads no rubric.`);
  const matches = { bracket, allTooLong, sigma: sigma ?? undefined };
  if (protocol === 'choice') return choiceJudge(model, matches);
  const common = { ...matches, constrain, temperature, maxTokens };
  if (protocol === 'one-prompt') return onePromptJudge(model, common);
  return rubricJudge(model, {
    ...common,
    rubric,
    maxCriteria,
    answerTokens,
    style: protocol === 'plain' ? 'plain' : 'json',
  });
}
