import { type ChatFormat, createRecorder, type RecorderState } from '@temperkit/chat';
import type { Effort, Episode, Progress, Sampler, Task, Trajectory } from '@temperkit/core';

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
}

export type AttemptState = { recorder?: RecorderState };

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

/** Steps an attempt, from `state` if it was paused, until it ends or `signal` aborts. */
export async function runAttempt(
  options: AttemptOptions,
  { state, signal }: { state?: AttemptState; signal: AbortSignal },
): Promise<Progress<AttemptState, Trajectory>> {
  const episode = replyEpisode(options);
  let progress: Progress<AttemptState, Trajectory> = { done: false, state: state ?? episode.start() };
  while (!progress.done && !signal.aborted) progress = await episode.step(progress.state, { signal });
  return progress;
}
