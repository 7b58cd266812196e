import { type ChatFormat, createRecorder, type RecorderState } from '@temperkit/chat';
import { type Effort, mediaOf, type Progress, type Span } from '@temperkit/core';
import { createAgentEpisode } from '@temperkit/environments';
import type { Attempt, AttemptJob, AttemptOptions, AttemptState } from './attempt.ts';
import type { Agent } from './domain.ts';
import { runExternal } from './external.ts';

/** Where a span would state an effort, and with which tokens. A later stage cannot tell: the logs hold no subagent's prompt. */
function effortSlotOf(format: ChatFormat, thread: RecorderState['threads'][number], effort: Effort) {
  const { span, messages, options } = thread;
  const opening = messages.slice(0, messages.findIndex(({ role }) => role === 'user') + 1 || 1);
  const { tokens, effortRange } = format.prompt(opening, { ...options, effort });
  if (!effortRange) return undefined;
  const [start, end] = effortRange;
  const fits = tokens.slice(0, start).every((token, i) => token === span.tokens[i] && !span.mask[i]);
  return fits ? { start, tokens: tokens.slice(start, end) } : undefined;
}

/** Without what follows the last sampled token, which teaches nothing and may be what overflowed the context. */
function trimmed({ media, ...span }: Span): Span {
  const end = span.mask.lastIndexOf(1) + 1;
  return { ...span, tokens: span.tokens.slice(0, end), ...mediaOf({ media }, end), mask: span.mask.slice(0, end) };
}

/** Runs an agent's attempt until it ends or is paused. Either way its world is closed. */
export async function runAgentAttempt(
  agent: Agent,
  options: AttemptOptions,
  { state, signal, interrupt, freezer }: AttemptJob,
): Promise<Progress<AttemptState, Attempt>> {
  const { environment, equipment } = agent;
  const { sampler, format, sampling, task, effort, seed, harness, laterEffort } = options;
  if (harness && 'external' in harness) {
    try {
      return { done: true, result: await runExternal(agent, harness.external, options, interrupt) };
    } catch (error) {
      if (interrupt?.aborted) return { done: false, state: {} };
      throw error;
    }
  }
  const { temperature, topP, maxTokens } = sampling;
  const recorder = createRecorder({ sampler, format, seed, state: state?.recorder });
  let outage: string | undefined;
  const episode = createAgentEpisode({
    environment,
    task,
    ...equipment,
    model: recorder,
    config: harness,
    freezer,
    limits: { turnTokens: maxTokens, ...equipment.limits },
    sampling: { effort: effort ?? undefined, temperature, topP },
    onOutage({ message }) {
      outage = message;
    },
  });
  const progress = await episode.run(state?.agent ?? episode.start(), { signal, interrupt });
  if (!progress.done) return { done: false, state: { recorder: recorder.snapshot(), agent: progress.state } };
  if (outage !== undefined) return { done: true, result: { outage } };

  const { threads, tokenCounts } = recorder.snapshot();
  const spans = threads
    .filter(({ span }) => span.logprobs.length > 0)
    .map((thread) => ({
      ...trimmed(thread.span),
      ...(laterEffort && { effortSlot: effortSlotOf(format, thread, laterEffort) }),
    }));
  return { done: true, result: { ...progress.result, spans, tokenCounts } };
}
