import { isDeepStrictEqual } from 'node:util';
import { type Message, type Progress, TemperkitError } from '@temperkit/core';
import { assembleAgent, type HarnessOptions } from './agent.ts';
import type { HarnessConfig } from './config.ts';
import { advance, type StepSignals } from './loop.ts';
import { addFollowUp, draftOf, type HarnessResult, type HarnessState, resultOf, startState } from './state.ts';

export interface RunOptions {
  /** Ends the model turn or tool call under way. `run` then rejects with the reason, after a last `onStep`. */
  signal?: AbortSignal;
  /** Awaited after each step but the final one, with a state that `run` or `step` can carry on from. */
  onStep?: (state: HarnessState) => void | Promise<void>;
}

export interface Harness {
  readonly config: HarnessConfig;
  /** `notes` are those of an earlier result, for the memory `notes`. */
  start(task: string | readonly Message[], options?: { notes?: readonly string[] }): HarnessState;
  /** Takes one model turn or one tool call. The given state is left as it was, so a step that rejects can be retried. */
  step(state: HarnessState, signals?: StepSignals): Promise<Progress<HarnessState, HarnessResult>>;
  /** Carries a finished conversation on with a new user message: `followUp(result.state, text)`. Limits count on. */
  followUp(state: HarnessState, message: string): HarnessState;
  /** Steps from a task, or from a saved state, to the end. */
  run(from: string | readonly Message[] | HarnessState, options?: RunOptions): Promise<HarnessResult>;
}

/** An agent loop over one combination of modules. All that changes during an attempt is in its JSON state. */
export function createHarness(options: HarnessOptions): Harness {
  const agent = assembleAgent(options);
  const { config } = agent;

  const start: Harness['start'] = (task, { notes = [] } = {}) =>
    startState(config, typeof task === 'string' ? [{ role: 'user', content: task }] : task, notes);

  const step: Harness['step'] = async (saved, signals = {}) => {
    const state = draftOf(saved, config);
    const stopReason = await advance(agent, state, signals);
    return stopReason ? { done: true, result: resultOf(state, stopReason) } : { done: false, state };
  };

  const run: Harness['run'] = async (from, { signal, onStep } = {}) => {
    let state = typeof from === 'object' && 'formatVersion' in from ? from : start(from);
    for (;;) {
      const progress = await step(state, { interrupt: signal });
      if (progress.done) return progress.result;
      await onStep?.(progress.state);
      signal?.throwIfAborted();
      if (isDeepStrictEqual(progress.state, state)) {
        throw new TemperkitError('The model gave up its turn as "aborted" without being asked to. Is it closed?');
      }
      state = progress.state;
    }
  };

  const followUp: Harness['followUp'] = (state, message) => addFollowUp(draftOf(state, config), message);

  return { config, start, step, followUp, run };
}
