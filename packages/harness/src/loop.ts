/** The agent loop. Each function changes the step's own copy of the state, and returns a stop reason if all is over. */
import { at, fromParts, type Image, type Message, partsOf, type StopReason } from '@temperkit/core';
import { type Agent, withSystem } from './agent.ts';
import { runCall } from './call.ts';
import { lastTurnStart, sizeOf } from './modules/context.ts';
import { type HarnessState, startConversation } from './state.ts';
import { clip, paragraphs } from './text.ts';
import { askModel } from './turn.ts';

const SUBAGENT_NOTE =
  'You are a subagent. Do only the task that was last handed to you. Your final message is all that is passed back, so make it a complete report.';

function append(state: HarnessState, message: Message): void {
  (state.subagent ?? state.main).history.push(message);
  if (!state.subagent) state.transcript.push(message);
}

/** Gives the working agent's first pending call its result. */
function answerCall(
  { limits, results }: Agent,
  state: HarnessState,
  text: string,
  images: readonly Image[] = [],
): void {
  const conversation = state.subagent ?? state.main;
  const { id, function: call } = at(conversation.pending, 0);
  conversation.pending = conversation.pending.slice(1);
  const content = results.write(clip(text, limits.resultChars));
  // An image keeps its place in the text only while that is unchanged.
  const parts = content === text ? partsOf({ content, images }) : [...images, content];
  append(state, { role: 'tool', tool_call_id: id, name: call.name, ...fromParts(parts) });
}

function startSubagent({ subagents }: Agent, state: HarnessState, brief: string): void {
  const { prompt, history } = state.main;
  // The turn that delegates is left out, because its calls have no results yet.
  const known = subagents.inherits
    ? [...prompt, ...history.slice(0, lastTurnStart(history))]
    : prompt.slice(0, 1).filter(({ role }) => role === 'system');
  state.subagent = startConversation([...withSystem(known, '', SUBAGENT_NOTE), { role: 'user', content: brief }]);
}

/** Ends the working agent. A subagent's end, good or bad, is only a result for the main agent. */
function finish(agent: Agent, state: HarnessState, reason: StopReason): StopReason | undefined {
  if (!state.subagent) return reason;
  const report = state.subagent.history.findLast(({ role }) => role === 'assistant')?.content;
  const failure = reason !== 'stop' && `Error: The subagent reached its limit (${reason}) before it finished.`;
  state.subagent = null;
  answerCall(agent, state, paragraphs(failure, report) || 'The subagent finished without a report.');
  return undefined;
}

async function takeCall(agent: Agent, state: HarnessState, { interrupt, now }: StepSignals): Promise<void> {
  const { history, pending } = state.subagent ?? state.main;
  const { callsPerTurn, toolTimeoutMs } = agent.limits;
  const tools = state.subagent ? agent.subagentTools : agent.tools;
  const call = at(pending, 0);
  const answered = history.length - 1 - lastTurnStart(history);
  if (answered >= callsPerTurn) {
    for (const _ of pending) answerCall(agent, state, `Error: Not run. A turn may make ${callsPerTurn} calls at most.`);
    return;
  }
  // A tool that outlives its deadline must not reach into a state that has been handed back.
  const notes = [...state.notes];
  const { ok, text, images } = await runCall(tools, call, { timeoutMs: toolTimeoutMs, notes, interrupt, now });
  if (ok) state.notes = [...notes];
  if (ok && tools.get(call.function.name) === agent.subagents.tool) startSubagent(agent, state, text);
  else answerCall(agent, state, text, images);
}

/** The user's latest message is the task at hand, so it outlasts any shortening, as the first one does. */
function withLatestFollowUp({ transcript }: HarnessState, history: Message[]): Message[] {
  const latest = transcript.findLast(({ role }) => role === 'user');
  if (!latest || history.some(({ role, content }) => role === 'user' && content === latest.content)) return history;
  return [latest, ...history];
}

async function takeTurn(agent: Agent, state: HarnessState, signal?: AbortSignal): Promise<StopReason | undefined> {
  const { context, limits } = agent;
  const conversation = state.subagent ?? state.main;
  // A follow-up is read before anything is shortened, or a summary could stand in for what was never seen.
  const unread = conversation.history.at(-1)?.role === 'user';
  if (!conversation.shortened && !unread && sizeOf(conversation.history) > limits.historyChars) {
    const asked = context.ask
      ? await askModel(agent, state, [{ role: 'user', content: context.ask }], signal)
      : undefined;
    if (asked === null) return undefined;
    // What comes with a tool call is a remark on the way, not the answer.
    const answer = asked?.message?.tool_calls?.length ? '' : (asked?.message?.content ?? '');
    const shortened = context.shorten({ history: conversation.history, maxChars: limits.historyChars, answer });
    conversation.history = state.subagent ? shortened : withLatestFollowUp(state, shortened);
    conversation.shortened = true;
    if (asked) return undefined;
  }

  const turn = await askModel(agent, state, [], signal);
  if (!turn) return undefined;
  conversation.shortened = false;
  if (turn.message) append(state, turn.message);
  const calls = turn.message?.tool_calls ?? [];
  if (turn.end !== 'stop' || calls.length === 0) return finish(agent, state, turn.end);
  conversation.pending = [...calls];
  return undefined;
}

export interface StepSignals {
  /** Pauses. A model turn stops at once, but a tool that has started is left to finish, so that it runs once. */
  signal?: AbortSignal;
  /** Pauses too, but also ends a running tool. The model reads that it was interrupted, and it is not run again. */
  interrupt?: AbortSignal;
  /** The clock for `toolTimeoutMs`, in milliseconds, for a caller that stops it while a sandbox is paused. */
  now?: () => number;
}

/** Takes one model turn or one tool call. */
export async function advance(
  agent: Agent,
  state: HarnessState,
  { signal, interrupt, now }: StepSignals,
): Promise<StopReason | undefined> {
  if (signal?.aborted || interrupt?.aborted) return undefined;
  if (!state.prepared) {
    state.main.prompt = withSystem(state.main.prompt, await agent.prepare(state.notes));
    state.prepared = true;
  }
  if ((state.subagent ?? state.main).pending.length > 0) {
    await takeCall(agent, state, { interrupt, now });
    return undefined;
  }
  const subagentSpent = state.subagent && state.subagent.turns >= agent.limits.subagentTurns;
  if (state.turns >= agent.limits.turns || subagentSpent) return finish(agent, state, 'turns');
  return takeTurn(agent, state, signal && interrupt ? AbortSignal.any([signal, interrupt]) : (signal ?? interrupt));
}
