import { type AssistantMessage, at, commonPrefixLength, InputError, type Message } from '@temperkit/core';
import { withoutEndTokens } from './end-tokens.ts';
import type { ChatFormat, EncodeOptions, Prompt } from './format.ts';
import { liftEmptyThinking } from './thinking.ts';
import { isXtml } from './xtml/format.ts';

export interface TrainingSpan extends Prompt {
  /** One a token: 1 where it is trained, which is in an assistant's turn, end token included. */
  mask: number[];
}

type Masked = Pick<TrainingSpan, 'tokens' | 'mask'>;

/** An assistant's turn that is trained, and its place in the conversation. */
interface Turn {
  index: number;
  message: AssistantMessage;
  options: EncodeOptions;
}

/** Turns that seem to share a span, with the tokens that lead from the first one's prompt to the last one's. */
interface Chain extends Masked {
  turns: Turn[];
}

/** The ids that the model reads before it writes the next turn. */
export function encodePrompt(format: ChatFormat, messages: readonly Message[], options: EncodeOptions = {}): Prompt {
  return format.prompt(messages, options);
}

const startsWith = (tokens: number[], prefix: number[]): boolean =>
  commonPrefixLength(tokens, prefix) === prefix.length;
const isSame = (a: number[], b: number[]): boolean => a.length === b.length && startsWith(a, b);
const zeros = (length: number): number[] => new Array<number>(length).fill(0);

function replyOf(format: ChatFormat, history: readonly Message[], { message, options }: Turn): Masked {
  const tokens = format.reply(history, message, options);
  return { tokens, mask: format.replyMask?.(history, message, options) ?? tokens.map(() => 1) };
}

/** What leads from one turn's prompt to the next one's, if only `opening` came before. Undefined if nothing does. */
function stepBetween(format: ChatFormat, messages: Message[], opening: Message[], from: Turn, to: Turn) {
  const short = ({ options }: Turn): EncodeOptions => ({ ...options, effort: null, tools: options.tools?.slice(0, 1) });
  try {
    const start = format.prompt(opening, short(from)).tokens;
    const reply = replyOf(format, opening, { ...from, options: short(from) });
    const next = format.prompt([...opening, ...messages.slice(from.index, to.index)], short(to)).tokens;
    if (!startsWith(next, start.concat(reply.tokens))) return undefined;
    const tokens = next.slice(start.length);
    return { tokens, mask: reply.mask.concat(zeros(tokens.length - reply.mask.length)) };
  } catch (error) {
    // If the fault is the conversation's, and not the excerpt's, it comes up again with its true place.
    if (InputError.is(error)) return undefined;
    throw error;
  }
}

/**
 * A template can only render a conversation from its start, so rendering every turn's prompt takes quadratic time.
 * This renders each turn after the conversation's opening alone. The result is a guess, for the caller to check.
 */
function guessChains(format: ChatFormat, messages: Message[], turns: readonly Turn[]): Chain[] {
  const firstReply = messages.findIndex(({ role }, index) => role === 'assistant' && index > 0);
  const opening = messages.slice(0, firstReply);
  const chains: Chain[] = [];
  for (const [position, turn] of turns.entries()) {
    const chain = chains.at(-1);
    const step = chain && stepBetween(format, messages, opening, at(turns, position - 1), turn);
    if (!step) {
      chains.push({ turns: [turn], tokens: [], mask: [] });
      continue;
    }
    chain.turns.push(turn);
    for (const token of step.tokens) chain.tokens.push(token);
    for (const flag of step.mask) chain.mask.push(flag);
  }
  return chains;
}

function withoutMarkup(format: ChatFormat, message: Message): Message {
  if (message.role !== 'assistant' || typeof message.content !== 'string') return message;
  const reply = { ...message, content: withoutEndTokens(format, message.content) };
  return isXtml(format) ? liftEmptyThinking(reply) : reply;
}

/**
 * The SFT spans of a conversation: each assistant turn is trained once, after the prompt that it would be sampled from.
 *
 * Turns share a span while each prompt extends the one before. A template that strips earlier thinking breaks that
 * chain, and the next turn starts a new span. A greeting that opens the conversation answers nothing, so is not trained.
 * Nor is a turn with `weight: 0`, which is only context. `toolChoice` and `responseFormat` hold for the last assistant turn.
 */
export function encodeConversation(
  format: ChatFormat,
  conversation: readonly Message[],
  options: EncodeOptions = {},
): TrainingSpan[] {
  const messages = conversation.map((message) => withoutMarkup(format, message));
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  const standing = { effort: options.effort, tools: options.tools };
  const turns = messages.flatMap((message, index): Turn[] =>
    message.role === 'assistant' && message.weight !== 0 && index > 0
      ? [{ index, message, options: index === lastReply ? options : standing }]
      : [],
  );

  const spans: TrainingSpan[] = [];
  const promptOf = (turn: Turn): Prompt => format.prompt(messages.slice(0, turn.index), turn.options);
  const append = (prompt: Prompt, { tokens, mask }: Masked): void => {
    const last = spans.at(-1);
    const earlier = last && startsWith(prompt.tokens, last.tokens) ? (spans.pop()?.mask ?? []) : [];
    const context = zeros(prompt.tokens.length - earlier.length);
    spans.push({ ...prompt, tokens: prompt.tokens.concat(tokens), mask: earlier.concat(context, mask) });
  };
  const train = (turn: Turn): void => append(promptOf(turn), replyOf(format, messages.slice(0, turn.index), turn));

  for (const chain of guessChains(format, messages, turns)) {
    const last = at(chain.turns, chain.turns.length - 1);
    const start = chain.turns.length > 1 && promptOf(at(chain.turns, 0));
    if (start && isSame(start.tokens.concat(chain.tokens), promptOf(last).tokens)) {
      append(start, chain);
      train(last);
    } else for (const turn of chain.turns) train(turn);
  }
  return spans;
}
