/** The conversation vocabulary. Messages keep OpenAI's wire shape, so logs and API bodies need no conversion. */
import type { Image } from './images.ts';

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

export const EFFORTS = ['low', 'high', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface ToolCall {
  id: string;
  type: 'function';
  /** `arguments` is the text that the model wrote, which need not be valid JSON. */
  function: { name: string; arguments: string };
}

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  /** The thinking that came before `content`. */
  reasoning_content?: string;
  tool_calls?: ToolCall[];
  name?: string;
  /** In SFT data, marks a turn that is context and is not trained. */
  weight?: 0;
}

export type Message =
  | { role: 'system' | 'user'; content: string; images?: Image[]; name?: string }
  | AssistantMessage
  | { role: 'tool'; content: string; images?: Image[]; tool_call_id?: string; name?: string };

export interface ToolSpec {
  type: 'function';
  /** `parameters` is a JSON Schema. */
  function: { name: string; description?: string; parameters?: { readonly [key: string]: Json } };
}

export type JsonSchema = { readonly [key: string]: Json };

/** With `strict`, sampling is held to the schema. Without it the format is only asked for. */
export type ResponseFormat =
  | { type: 'text' | 'json_object' }
  | { type: 'json_schema'; json_schema: { name?: string; schema: JsonSchema; strict?: boolean } };

export interface ChatRequest {
  messages: readonly Message[];
  tools?: readonly ToolSpec[];
  responseFormat?: ResponseFormat;
  effort?: Effort;
  /** 0 decodes greedily. */
  temperature?: number;
  topP?: number;
  /** OpenAI's own API has no such setting, and refuses it. */
  topK?: number;
  /** The most tokens in this turn. */
  maxTokens?: number;
  seed?: number;
  /** Asks how likely the reply is to begin with each of these, which are a token each. See `probabilities`. */
  choices?: readonly string[];
  /** In place of the model's own number of retries. A caller that retries sets 0, so that the two do not multiply. */
  maxRetries?: number;
  /** In place of the model's own time limit for a call, if it has one. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface ChatResponse {
  message: AssistantMessage;
  finishReason: 'stop' | 'length' | 'tool_calls' | 'aborted';
  usage: { inputTokens: number; outputTokens: number };
  /** One for each of the request's `choices`, from a model that can tell. */
  probabilities?: number[];
}

/** Messages in, one message out. Harnesses and judges talk to this, whatever stands behind it. */
export interface ChatModel {
  complete(request: ChatRequest): Promise<ChatResponse>;
}
