import {
  type ChatModel,
  type ChatRequest,
  type Effort,
  type JsonSchema,
  type Message,
  messageOf,
  OutageError,
  type ToolSpec,
  withoutThinking,
} from '@temperkit/core';
import type { Step } from '../audit.ts';
import type { Entry } from '../group.ts';
import { SpendingCapError } from '../guard/ledger.ts';
import { clip, quote } from '../quote.ts';
import { type Reply, Unreadable } from './replies.ts';

export interface Question<T> {
  /** Throws `Unreadable` to have the model try again. */
  read(reply: Reply): T;
  /** Repeated after an unreadable reply. */
  format: string;
  /** What a constrained judge's reply must fit. */
  schema?: JsonSchema;
  tools?: readonly ToolSpec[];
  maxTokens?: number;
  choices?: readonly string[];
}

export interface Conversation {
  ask<T>(question: Question<T>): Promise<T>;
  add(message: Message): void;
}

export type Converse = (phase: Step['phase'], shown: readonly Entry[], prompt: readonly Message[]) => Conversation;

export interface CallSettings {
  tries: number;
  temperature?: number;
  maxTokens: number;
  effort?: Effort;
  constrain: boolean;
}

/** The only way in which a protocol reaches the model, so that `steps` misses nothing. */
export function conversationsWith(
  model: ChatModel,
  settings: CallSettings,
  steps: Step[],
  signal?: AbortSignal,
): Converse {
  const { tries, temperature, effort, constrain } = settings;

  const send = async (
    messages: Message[],
    { tools, schema, choices, maxTokens = settings.maxTokens }: Question<unknown>,
  ): Promise<Reply> => {
    signal?.throwIfAborted();
    const request: ChatRequest = { messages: [...messages], tools, temperature, maxTokens, effort, signal };
    if (choices) request.choices = choices;
    if (constrain && schema) request.responseFormat = { type: 'json_schema', json_schema: { schema, strict: true } };
    const { message, finishReason, probabilities } = await model.complete(request).catch((cause: unknown) => {
      throw SpendingCapError.is(cause) ? cause : new OutageError(messageOf(cause), { cause });
    });
    signal?.throwIfAborted();
    // Servers refuse a history that holds an empty turn, or a call that has no result.
    const { tool_calls: made = [], ...said } = message;
    const calls = tools ? made : [];
    messages.push(calls.length > 0 ? message : { ...said, content: said.content.trim() ? said.content : '(nothing)' });
    return {
      // Under a schema there is no thinking to cut off, and a tag inside a string closes nothing.
      text: (request.responseFormat ? message.content : withoutThinking(message.content, { mayQuote: true })).trim(),
      calls,
      probabilities,
      cutOff: finishReason === 'length' || finishReason === 'aborted',
    };
  };

  const insist = async <T>(messages: Message[], question: Question<T>): Promise<T> => {
    for (let attempt = 1; ; attempt++) {
      const reply = await send(messages, question);
      try {
        return question.read(reply);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        if (attempt >= tries) {
          const last = quote(clip(reply.text, 120));
          throw new Unreadable(`The judge gave no usable reply in ${tries} tries. ${error.message} It was ${last}.`);
        }
        messages.push({ role: 'user', content: `${error.message} ${question.format}` });
      }
    }
  };

  return (phase, shown, prompt) => {
    const step: Step = { phase, candidates: shown.map(({ index }) => index), messages: [...prompt] };
    steps.push(step);
    return {
      add: (message) => void step.messages.push(message),
      ask: (question) =>
        insist(step.messages, question).catch((error: unknown) => {
          step.error = messageOf(error);
          throw error;
        }),
    };
  };
}
