import { TemperkitError } from '../errors.ts';
import { partsOf } from '../images.ts';
import type {
  AssistantMessage,
  ChatModel,
  ChatResponse,
  Json,
  Message,
  ResponseFormat,
  ToolCall,
} from '../messages.ts';
import { emptyIfAborted } from './aborted.ts';
import { dataOf } from './images.ts';

interface Completion {
  choices?: {
    finish_reason: string | null;
    logprobs?: { content?: { top_logprobs?: { token: string; logprob: number }[] }[] | null } | null;
    message: {
      content?: string | null;
      refusal?: string | null;
      /** Compatible servers return thinking under one of these two names. */
      reasoning_content?: string | null;
      reasoning?: string | null;
      tool_calls?: { id: string; function?: { name: string; arguments: string } }[] | null;
    };
  }[];
  usage?: { prompt_tokens: number; completion_tokens: number } | null;
}

/** The part of the `openai` package's client that is used. */
export interface OpenAIClient {
  chat: {
    completions: {
      create(
        body: { model: string; messages: unknown[] },
        options?: { signal?: AbortSignal; maxRetries?: number; timeout?: number },
      ): PromiseLike<unknown>;
    };
  };
}

export interface OpenAIOptions {
  model: string;
  /** Default `max_completion_tokens`. Older compatible servers know only `max_tokens`. */
  maxTokensField?: 'max_completion_tokens' | 'max_tokens';
  /** Further fields for every request's body. They win over those that the adapter writes. */
  body?: { readonly [field: string]: Json };
}

/** OpenAI's name for the highest effort. */
const REASONING_EFFORT = { low: 'low', high: 'high', max: 'xhigh' } as const;

/** The API refuses an empty list of calls. */
function toWire(message: Message): object {
  if (message.role === 'assistant') return message.tool_calls?.length ? message : { ...message, tool_calls: undefined };
  const { images = [], ...rest } = message;
  if (images.length === 0) return rest;
  const content = partsOf(message).map((part) =>
    typeof part === 'string'
      ? { type: 'text', text: part }
      : { type: 'image_url', image_url: { url: dataOf(part).url } },
  );
  return { ...rest, content };
}

/** The API refuses a schema that has no name. */
function named(format: ResponseFormat): ResponseFormat {
  if (format.type !== 'json_schema') return format;
  return { ...format, json_schema: { ...format.json_schema, name: format.json_schema.name ?? 'reply' } };
}

/** The most alternatives that OpenAI gives for a token. A choice that is not among them gets 0. */
const TOP_TOKENS = 20;

function readCompletion(model: string, completion: Completion | null, choices?: readonly string[]): ChatResponse {
  const choice = completion?.choices?.[0];
  if (!choice?.message) {
    throw new TemperkitError(`${model}: the server's reply holds no message. Check the client's baseURL.`);
  }
  const { content, refusal, reasoning_content, reasoning, tool_calls } = choice.message;
  const thinking = reasoning_content ?? reasoning;
  const calls = (tool_calls ?? []).flatMap(({ id, function: call }): ToolCall[] =>
    call ? [{ id, type: 'function', function: { name: call.name, arguments: call.arguments } }] : [],
  );
  const message: AssistantMessage = { role: 'assistant', content: content ?? refusal ?? '' };
  if (thinking) message.reasoning_content = thinking;
  if (calls.length > 0) message.tool_calls = calls;
  const ended = calls.length > 0 ? 'tool_calls' : 'stop';
  const top = choice.logprobs?.content?.[0]?.top_logprobs ?? [];
  const probabilityOf = (text: string): number =>
    top.reduce((sum, { token, logprob }) => sum + (token.trim() === text ? Math.exp(logprob) : 0), 0);
  return {
    message,
    ...(choices && top.length > 0 && { probabilities: choices.map(probabilityOf) }),
    finishReason: choice.finish_reason === 'length' ? 'length' : ended,
    usage: {
      inputTokens: completion?.usage?.prompt_tokens ?? 0,
      outputTokens: completion?.usage?.completion_tokens ?? 0,
    },
  };
}

/** A `ChatModel` over an `openai` client's Chat Completions. Its address, key and errors stay the client's. */
export function fromOpenAI(client: OpenAIClient, options: OpenAIOptions): ChatModel {
  const { model, maxTokensField = 'max_completion_tokens' } = options;
  return {
    complete: ({ messages, tools, responseFormat, effort, temperature, topP, maxTokens, seed, signal, ...rest }) =>
      emptyIfAborted(signal, async () => {
        const { choices, maxRetries, timeoutMs } = rest;
        const body = {
          model,
          messages: messages.map(toWire),
          tools: tools?.length ? tools : undefined,
          response_format: responseFormat && named(responseFormat),
          reasoning_effort: effort && REASONING_EFFORT[effort],
          temperature,
          top_p: topP,
          top_k: rest.topK,
          [maxTokensField]: maxTokens,
          seed,
          ...(choices && { logprobs: true, top_logprobs: TOP_TOKENS }),
          ...options.body,
        };
        // The client refuses a timeout that is undefined, or not whole.
        const call = { signal, maxRetries, ...(timeoutMs && { timeout: Math.ceil(timeoutMs) }) };
        return readCompletion(model, (await client.chat.completions.create(body, call)) as Completion | null, choices);
      }),
  };
}
