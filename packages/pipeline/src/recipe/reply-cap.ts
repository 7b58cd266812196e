import type { ChatFormat } from '@temperkit/chat';
import { withDefault } from './defaults.ts';
import type { Recipe } from './schema.ts';

/** Room for the replies of a model that no data describes. */
const USUAL_TOKENS = { answering: 1024, thinking: 4096 };
/** RL lengthens replies. */
const HEADROOM = 2;

export interface CapFacts {
  format: ChatFormat;
  /** The most tokens that SFT trains in one turn, or 0 without SFT. */
  longestReply: number;
  /** The most tokens that a reply could have. */
  room: number;
}

/** The recipe with a default `rollouts.maxTokens` that fits its data and its model. */
export function withReplyCap(recipe: Recipe, { format, longestReply, room }: CapFacts): Recipe {
  const { template, templateVariables } = recipe.model;
  const hasThinkTag = template === 'xtml' || format.tokenizer.encode('</think>').length === 1;
  const thinksFreely = !recipe.sft && hasThinkTag && templateVariables?.enable_thinking !== false;
  const usual = USUAL_TOKENS[thinksFreely ? 'thinking' : 'answering'];
  const wanted = Math.max(usual, HEADROOM * longestReply, recipe.synthesize?.maxTokens ?? 0);
  return withDefault(recipe, 'rollouts.maxTokens', Math.min(wanted, room));
}

/** The longest run of trained tokens, which is a turn. */
export function longestReplyIn(mask: Iterable<number>): number {
  let [longest, run] = [0, 0];
  for (const trained of mask) {
    run = trained ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}
