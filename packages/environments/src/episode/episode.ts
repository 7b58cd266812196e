import {
  type Episode,
  InputError,
  type Json,
  type Message,
  OutageError,
  type Progress,
  type StopReason,
  type Trajectory,
  type World,
} from '@temperkit/core';
import type { Harness, HarnessState, StepSignals } from '@temperkit/harness';
import { type AgentOptions, harnessFor } from './harness-for.ts';

export interface AgentState {
  formatVersion: 1;
  harness: HarnessState;
  /** `null` until a world is opened. While it is `live`, only the episode that holds it can take this state on. */
  world: null | 'live' | { snapshot: Json };
}

type AgentProgress = Progress<AgentState, Trajectory>;

/** One attempt. Its world is closed whenever a step ends the attempt, is aborted or rejects. */
export interface AgentEpisode extends Episode<AgentState> {
  step(state: AgentState, signals?: StepSignals): Promise<AgentProgress>;
  /** Steps until the attempt ends or a signal aborts. It leaves nothing open, and a state that it gives can be saved. */
  run(state: AgentState, signals?: StepSignals): Promise<AgentProgress>;
  /** Snapshots and closes the world between steps, and returns a state that can be saved. */
  suspend(state: AgentState): Promise<AgentState>;
  /** Gives up between steps. */
  close(): Promise<void>;
}

const isAborted = ({ signal, interrupt }: StepSignals): boolean => Boolean(signal?.aborted || interrupt?.aborted);
const messagesOf = ({ main, transcript }: HarnessState): Message[] => [...main.prompt, ...transcript];

/** The task's messages, with the environment's instructions. */
export function promptOf({ environment, task }: Pick<AgentOptions, 'environment' | 'task'>): Message[] {
  const added = environment.instructions?.(task);
  if (!added) return task.messages;
  const index = task.messages.findLastIndex(({ role }) => role === 'user');
  const last = task.messages[index];
  if (!last) return [...task.messages, { role: 'user', content: added }];
  return task.messages.with(index, { ...last, content: `${last.content.trimEnd()}\n\n${added}` });
}

/** Joins an environment, a task, a harness and a model into a step function over JSON state. */
export function createAgentEpisode(options: AgentOptions): AgentEpisode {
  const { environment, task, sampling, onOutage } = options;
  const isOneTurn = environment.declaredTools !== undefined;
  let live: { world?: World; harness: Harness } | undefined;

  const ended = (state: HarnessState, stopReason: StopReason, world?: Json): AgentProgress => {
    // A chat model gives no tokens, nor their channels. A recorder's take the place of these.
    const tokenCounts = { thinking: 0, response: state.usage.outputTokens, toolArguments: 0 };
    const effort = sampling?.effort ?? null;
    const result = { spans: [], messages: messagesOf(state), tokenCounts, stopReason, effort };
    return { done: true, result: world === undefined ? result : { ...result, world } };
  };

  async function close(): Promise<void> {
    const world = live?.world;
    live = undefined;
    await world?.close();
  }

  async function snapshotAndClose(): Promise<Json | undefined> {
    try {
      return await live?.world?.snapshot();
    } finally {
      await close();
    }
  }

  function checkUsable({ formatVersion, world }: AgentState): void {
    if (formatVersion !== 1) throw new InputError(`Task "${task.id}": this is not a state that an episode gave.`);
    if (world === 'live' && !live) {
      throw new InputError(`Task "${task.id}": this state's world is gone. Save only what run() or suspend() gives.`);
    }
  }

  async function suspend(state: AgentState): Promise<AgentState> {
    checkUsable(state);
    if (state.world !== 'live') return state;
    return { ...state, world: { snapshot: (await snapshotAndClose()) ?? null } };
  }

  async function advance(state: AgentState, signals: StepSignals): Promise<AgentProgress> {
    if (isAborted(signals)) return { done: false, state: await suspend(state) };
    if (state.world !== 'live' || !live) {
      await close();
      const snapshot = state.world === 'live' ? undefined : state.world?.snapshot;
      const world = isOneTurn ? undefined : await environment.open?.(task, { snapshot, signal: signals.interrupt });
      try {
        live = { world, harness: harnessFor({ ...options, config: state.harness.config }, world) };
      } catch (error) {
        await world?.close();
        throw error;
      }
    }
    const { world, harness } = live;
    const progress = await harness.step(state.harness, { now: options.freezer?.now, ...signals });
    let reached = progress.done ? progress.result.state : progress.state;
    if (progress.done) {
      const { stopReason } = progress.result;
      const news = stopReason === 'stop' ? await world?.followUp?.() : undefined;
      if (news === undefined) return ended(reached, stopReason, await snapshotAndClose());
      reached = harness.followUp(reached, news);
    }
    if (isOneTurn && reached.turns > 0) return ended(reached, 'stop', await snapshotAndClose());
    const next: AgentState = { formatVersion: 1, harness: reached, world: world ? 'live' : null };
    return { done: false, state: isAborted(signals) ? await suspend(next) : next };
  }

  async function step(state: AgentState, signals: StepSignals = {}): Promise<AgentProgress> {
    checkUsable(state);
    try {
      return await advance(state, signals);
    } catch (error) {
      // The first failure is the one to report, and a world that broke may well fail to close.
      await close().catch(() => undefined);
      if (signals.interrupt?.aborted && state.world !== 'live') return { done: false, state };
      if (!OutageError.is(error)) throw error;
      onOutage?.(error);
      return ended(state.harness, 'error');
    }
  }

  async function run(from: AgentState, signals: StepSignals = {}): Promise<AgentProgress> {
    let state = from;
    for (;;) {
      const progress = await step(state, signals);
      if (progress.done || (isAborted(signals) && progress.state.world !== 'live')) return progress;
      state = progress.state;
    }
  }

  const start = (): AgentState => ({
    formatVersion: 1,
    harness: harnessFor(options).start(promptOf(options)),
    world: null,
  });
  return { start, step, run, suspend, close };
}

/** Runs one attempt to its end, for `environment.grade`. On abort it closes the world and rejects with the reason. */
export async function runAgent({ signal, ...options }: AgentOptions & { signal?: AbortSignal }): Promise<Trajectory> {
  options.environment.check?.(options.task);
  const episode = createAgentEpisode(options);
  const progress = await episode.run(episode.start(), { interrupt: signal });
  if (progress.done) return progress.result;
  throw signal?.reason;
}
