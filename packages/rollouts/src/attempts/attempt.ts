import { type ChatFormat, createRecorder, type RecorderState } from '@temperkit/chat';
import { type Effort, OutageError, type Progress, type Sampler, type Task, type Trajectory } from '@temperkit/core';
import type { AgentState, Freezer } from '@temperkit/environments';
import type { Harness } from './domain.ts';

export interface Sampling {
  /** Default 1. 0 decodes greedily. */
  temperature?: number;
  topP?: number;
  /** In a reply, or in one of an agent's turns. */
  maxTokens: number;
}

export interface AttemptOptions {
  sampler: Sampler;
  format: ChatFormat;
  sampling: Sampling;
  task: Task;
  /** The effort that the prompt asks for. */
  effort?: Effort | null;
  seed: number;
  /** For an agent: its group's draw. */
  harness?: Harness;
  /** For an agent: an effort that a later stage may put into the prompt. Each span then says where. */
  laterEffort?: Effort | null;
}

export type AttemptState = { recorder?: RecorderState; agent?: AgentState };

/** An attempt that met an outage leaves nothing but the reason. */
export type Attempt = Trajectory | { outage: string };

/** For `catch`: an outage loses its attempt, and any other error is thrown on. */
export function lostAttempt(error: unknown): Attempt {
  if (!OutageError.is(error)) throw error;
  return { outage: error.message };
}

export interface AttemptJob {
  state?: AttemptState;
  /** Pauses. A tool that has started is left to finish. */
  signal: AbortSignal;
  /** Ends a running tool too, for when the attempt will not be resumed. */
  interrupt?: AbortSignal;
  /** Holds a command that is still running between rounds. */
  freezer?: Freezer;
}

/** An attempt that is one reply to the task's prompt. */
export async function runReply(
  { sampler, format, sampling: { temperature, topP, maxTokens }, task, effort, seed }: AttemptOptions,
  { state, signal }: AttemptJob,
): Promise<Progress<AttemptState, Attempt>> {
  if (signal.aborted) return { done: false, state: state ?? {} };
  const recorder = createRecorder({ sampler, format, seed, state: state?.recorder });
  const request = { messages: task.messages, effort: effort ?? undefined, temperature, topP, maxTokens, signal };
  const { finishReason } = await recorder.complete(request);
  if (finishReason === 'aborted') return { done: false, state: { recorder: recorder.snapshot() } };
  return { done: true, result: recorder.trajectory() };
}
