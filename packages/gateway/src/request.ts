/** What a call asks for, whichever API it came by, and of which model. */
import type { ChatFormat, TurnOptions } from '@temperkit/chat';
import type { ChatRequest, Json, Sampler } from '@temperkit/core';

export interface ServedModel {
  sampler: Sampler;
  format: ChatFormat;
  /** A prompt that fills it is refused. */
  contextLength: number;
}

export interface TurnRequest extends Omit<ChatRequest, 'signal'>, TurnOptions {
  /** The response ends before the first of these. */
  stop?: readonly string[];
  /** With the choice `required`: the one tool to call. */
  toolName?: string;
  /** For the chat template. */
  variables?: { readonly [name: string]: Json };
}
