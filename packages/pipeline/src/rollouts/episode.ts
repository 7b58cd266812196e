import { type ChatFormat, createRecorder, type RecorderState } from '@temperkit/chat';
import {
  type Effort,
  type Episode,
  OutageError,
  type Progress,
  type Sampler,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import type { AgentState, Freezer } from '@temperkit/environments';
import type { Harness } from '../agents/draw.ts';

export interface Sampling {
  /** 0 decodes greedily. */
  temperature: number;
  topP: number;
  maxTokens: number;
}

export interface AttemptOptions {
  sampler: Sampler;
  format: ChatFormat;
  sampling: Sampling;
  task: Task;
  effort: Effort | null;
  seed: number;
  /** For an agent: its group's draw. */
  harness?: Harness;
  /** For an agent: the effort that priming would put this attempt under. */
  primedAs?: Effort | null;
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
function replyEpisode({ sampler, format, sampling, task, effort, seed }: AttemptOptions): Episode<AttemptState> {
  const { temperature, topP, maxTokens } = sampling;
  const request = { messages: task.messages, effort: effort ?? undefined, temperature, topP, maxTokens };
  return {
    start: () => ({}),
    async step(state, { signal }) {
      const recorder = createRecorder({ sampler, format, seed, state: state.recorder });
      const { finishReason } = await recorder.complete({ ...request, signal });
      if (finishReason === 'aborted') return { done: false, state: { recorder: recorder.snapshot() } };
      return { done: true, result: recorder.trajectory() };
    },
  };
}

/** Steps a plain reply, from `state` if it was paused, until it ends or `signal` aborts. */
export async function runReply(
  options: AttemptOptions,
  { state, signal }: AttemptJob,
): Promise<Progress<AttemptState, Trajectory>> {
  const episode = replyEpisode(options);
  let progress: Progress<AttemptState, Trajectory> = { done: false, state: state ?? episode.start() };
  while (!progress.done && !signal.aborted) progress = await episode.step(progress.state, { signal });
  return progress;
}

/** Enough attempts at once to keep a runtime's batches full. */
export const ATTEMPTS_IN_FLIGHT = 96;
