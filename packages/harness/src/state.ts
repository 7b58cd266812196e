import { InputError, type Message, parseInput, type StopReason, type ToolCall } from '@temperkit/core';
import { z } from 'zod';
import { ALL_KINDS, fits, type HarnessConfig, MODULE_KINDS } from './config.ts';

/** One agent's side of an attempt. */
export interface Conversation {
  /** The system prompt and the task, which are never shortened. */
  prompt: Message[];
  /** What followed, as the context strategy has left it. */
  history: Message[];
  /** The calls of the last turn that have no result yet. */
  pending: ToolCall[];
  turns: number;
  /** Set once the context strategy has acted for the coming turn, so that resuming repeats the same request. */
  shortened: boolean;
}

export interface HarnessState {
  formatVersion: 1;
  config: HarnessConfig;
  /** Whether the modules have been set up and have added to the system prompt, which the first step does. */
  prepared: boolean;
  main: Conversation;
  /** At work on the first of the main agent's pending calls. */
  subagent: Conversation | null;
  /** The main agent's turns and results, unshortened. */
  transcript: Message[];
  notes: string[];
  turns: number;
  usage: { inputTokens: number; outputTokens: number };
}

export interface HarnessResult extends Pick<HarnessState, 'config' | 'notes' | 'turns' | 'usage'> {
  /** The main agent's last message. It is an answer only if the stop reason is `stop`. */
  reply: string;
  stopReason: StopReason;
  /** The main agent's whole conversation, prompt included, and unshortened. */
  messages: Message[];
  /** What `followUp` carries on from. */
  state: HarnessState;
}

const call = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const messages = z.array(
  z.object({
    role: z.enum(['system', 'user', 'assistant', 'tool']),
    content: z.string(),
    tool_calls: z.array(call).nullish(),
  }),
);
const count = z.int().nonnegative();
const notes = z.array(z.string());
const conversation = z.object({
  prompt: messages,
  history: messages,
  pending: z.array(call),
  turns: count,
  shortened: z.boolean(),
});
const stateSchema = z.object({
  formatVersion: z.literal(1),
  config: z
    .partialRecord(z.enum(ALL_KINDS), z.string())
    .refine((config) => MODULE_KINDS.every((kind) => config[kind] !== undefined)),
  prepared: z.boolean(),
  main: conversation,
  subagent: conversation.nullable(),
  transcript: messages,
  notes,
  turns: count,
  usage: z.object({ inputTokens: count, outputTokens: count }),
});

export function startConversation(prompt: Message[]): Conversation {
  return { prompt, history: [], pending: [], turns: 0, shortened: false };
}

export function startState(config: HarnessConfig, task: readonly Message[], known: readonly string[]): HarnessState {
  parseInput(messages.min(1), task, 'The task', 'Give a string, or messages with a role and text content.');
  return {
    formatVersion: 1,
    config: { ...config },
    prepared: false,
    main: startConversation(structuredClone([...task])),
    subagent: null,
    transcript: [],
    notes: parseInput(notes, known, 'notes', "Pass an earlier result's notes."),
    turns: 0,
    usage: { inputTokens: 0, outputTokens: 0 },
  };
}

/** A checked copy for a step to change. It copies the original, since parsing drops and reorders a model's fields. */
export function draftOf(state: HarnessState, config: HarnessConfig): HarnessState {
  parseInput(stateSchema, state, "The harness's state", 'Pass what start() or step() returned.');
  if (fits(config, state.config) && fits(state.config, config)) return structuredClone(state);
  throw new InputError(
    `The state was saved under other modules, ${JSON.stringify(state.config)}. Create the harness with state.config.`,
  );
}

export function resultOf(state: HarnessState, stopReason: StopReason): HarnessResult {
  const { config, main, transcript, notes, turns, usage } = state;
  const reply = transcript.findLast(({ role }) => role === 'assistant')?.content ?? '';
  return { reply, stopReason, messages: [...main.prompt, ...transcript], config, notes, turns, usage, state };
}

/** Adds the user's next message to a state in which the main agent has replied. */
export function addFollowUp(state: HarnessState, content: string): HarnessState {
  const last = state.main.history.at(-1);
  if (last?.role !== 'assistant' || last.tool_calls?.length) {
    throw new InputError('The agent has not replied yet. Follow up on the state of a result that stopped with "stop".');
  }
  const message = { role: 'user', content: parseInput(z.string(), content, 'The follow-up', 'Give text.') } as const;
  state.main.history.push(message);
  state.transcript.push(message);
  return state;
}
