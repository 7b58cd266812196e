import {
  at,
  type ChatModel,
  type ChatRequest,
  type ChatResponse,
  InputError,
  type Model,
  mediaOf,
} from '@temperkit/core';
import type { ChatFormat } from './format.ts';
import { createRecorder } from './recorder.ts';

export interface ChatModelOptions {
  model: Pick<Model, 'sample' | 'score'>;
  format: ChatFormat;
}

/** Each choice is written as a reply would be, with any markup before it, and scored at the token where they part. */
async function choose(
  { model, format }: ChatModelOptions,
  request: ChatRequest,
  choices: readonly string[],
): Promise<ChatResponse> {
  const { messages, tools, effort } = request;
  const { tokens: prompt, media } = format.prompt(messages, { tools, effort });
  const replies = choices.map((content) => format.reply(messages, { role: 'assistant', content }, { tools }));
  const parting = (replies[0] ?? []).findIndex((token, i) => replies.some((reply) => reply[i] !== token));
  if (parting < 0 || new Set(replies.map((reply) => reply[parting])).size < choices.length) {
    throw new InputError(
      `"choices" needs two or more texts that begin with different tokens: ${JSON.stringify(choices)}.`,
    );
  }
  const position = prompt.length + parting;
  const scores = replies.map((reply) =>
    model.score({ tokens: [...prompt, ...reply.slice(0, parting + 1)], ...mediaOf({ media }), positions: [position] }),
  );
  const probabilities = (await Promise.all(scores)).map((logprobs) => Math.exp(at(logprobs, 0)));
  return {
    message: { role: 'assistant', content: at(choices, probabilities.indexOf(Math.max(...probabilities))) },
    finishReason: 'stop',
    usage: { inputTokens: position, outputTokens: 1 },
    probabilities,
  };
}

/** A `ChatModel` over a model's weights. It takes any number of calls at once, and keeps nothing of them. */
export function createChatModel(options: ChatModelOptions): ChatModel {
  const { model: sampler, format } = options;
  return {
    complete: (request) =>
      request.choices
        ? choose(options, request, request.choices)
        : createRecorder({ sampler, format, seed: 0 }).complete(request),
  };
}
