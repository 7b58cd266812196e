import type { Inputs } from '../stages/shared/stage.ts';
import { withDefault } from './defaults.ts';
import type { Recipe } from './schema.ts';

/** Room for the replies of a model that no data describes. */
const USUAL_TOKENS = { answering: 1024, thinking: 4096 };
/** RL lengthens replies. */
const HEADROOM = 2;

/** A teacher with a shorter context must have room for the longest prompt too, unless that leaves too little to answer in. */
function replyRoom({ rollouts }: Recipe, { info, teachers }: Inputs): number {
  const contextLength = Math.min(...teachers.map((teacher) => teacher.info.contextLength));
  if (contextLength >= info.contextLength) return info.contextLength;
  return Math.max(contextLength - rollouts.maxPromptTokens, 256);
}

/** The recipe with a default `rollouts.maxTokens` that fits its model, and the most tokens that SFT trains in one turn. */
export function withReplyCap(recipe: Recipe, inputs: Inputs, longestReply: number): Recipe {
  const { template, templateVariables } = recipe.model;
  const hasThinkTag = template === 'xtml' || inputs.format.tokenizer.encode('</think>').length === 1;
  const thinksFreely = !recipe.sft && hasThinkTag && templateVariables?.enable_thinking !== false;
  const usual = USUAL_TOKENS[thinksFreely ? 'thinking' : 'answering'];
  const wanted = Math.max(usual, HEADROOM * longestReply, recipe.synthesize?.maxTokens ?? 0);
  return withDefault(recipe, 'rollouts.maxTokens', Math.min(wanted, replyRoom(recipe, inputs)));
}
