/** What must hold of one published template. Each check throws if it does not. */
import assert from 'node:assert/strict';
import { type ChatFormat, createRecorder, createReplyReader, encodeConversation, encodePrompt } from '@temperkit/chat';
import type { AssistantMessage, Message, ToolSpec } from '@temperkit/core';
import { scriptedSampler } from '@temperkit/core/testing';
import type { Rendering } from './peer.ts';

export interface Case {
  format: ChatFormat;
  messages: Message[];
  tools?: ToolSpec[];
}

export type Render = (messages: Message[], generate: boolean) => Promise<Rendering>;

const turnsOf = (messages: Message[]): [Message[], AssistantMessage][] =>
  messages.flatMap((message, index) => (message.role === 'assistant' ? [[messages.slice(0, index), message]] : []));

function sameIds({ tokenizer }: ChatFormat, ours: number[], theirs: number[]): void {
  assert.equal(tokenizer.decode(ours), tokenizer.decode(theirs));
  assert.deepEqual(ours, theirs);
}

/** Every prompt has transformers' ids, and so has every reply that transformers writes after its prompt. */
export async function rendersAlike({ format, messages, tools }: Case, render: Render): Promise<void> {
  for (const [history, reply] of turnsOf(messages)) {
    const [prompt, whole] = [await render(history, true), await render([...history, reply], false)];
    assert.ok(prompt.ids && whole.ids, prompt.error ?? whole.error);
    const { tokens } = encodePrompt(format, history, { tools });
    sameIds(format, tokens, prompt.ids);
    const follows = tokens.every((token, index) => whole.ids?.[index] === token);
    if (!follows || !whole.text?.includes(reply.reasoning_content ?? '')) continue;
    const written = format.reply(history, reply, { tools });
    sameIds(format, written, whole.ids.slice(tokens.length, tokens.length + written.length));
  }
}

/** The effort's ids are spliced in, so only the text can be the same. `keepsSpace`: so does a space that began the next token. */
export async function statesEffortAlike(
  { format, messages, tools }: Case,
  render: Render,
  keepsSpace: boolean,
): Promise<void> {
  for (const [history] of turnsOf(messages)) {
    const { tokens, effortRange: [start, end] = [0, 0] } = encodePrompt(format, history, { tools, effort: 'high' });
    assert.deepEqual(tokens.toSpliced(start, end - start), encodePrompt(format, history, { tools }).tokens);
    const { ids, error } = await render(history, true);
    assert.ok(ids, error);
    const ours = format.tokenizer.decode(tokens);
    assert.equal(keepsSpace ? ours.replace('step.\n\n ', 'step.\n\n') : ours, format.tokenizer.decode(ids));
  }
}

/** Each reply parses back, and its stream adds up to the same. */
export function parsesBack({ format, messages, tools }: Case): void {
  for (const [history, reply] of turnsOf(messages)) {
    const [{ tokens: prompt }, sampled] = [format.prompt(history, { tools }), format.reply(history, reply, { tools })];
    const { message, tokenCounts } = format.parse(prompt, sampled, { tools });
    const said = ({ content, reasoning_content: thinking = '', tool_calls: calls = [] }: AssistantMessage) => [
      content.trim(),
      thinking,
      calls.map((call) => call.function),
    ];
    assert.deepEqual(said(message), said(reply));
    assert.equal(tokenCounts.toolArguments > 0, reply.tool_calls !== undefined);

    const reader = createReplyReader(format, prompt, { tools });
    const deltas = [...sampled.flatMap((token) => reader.push(token)), ...reader.finish(message)];
    const streamed = (type: string): string =>
      deltas.flatMap((delta) => (delta.type === type ? delta.text : [])).join('');
    assert.deepEqual([streamed('thinking'), streamed('response')], [message.reasoning_content ?? '', message.content]);
  }
}

/** The recorder trains the sampled ids and reads the prompts that SFT would. Returns its number of spans. */
export async function recordsAsTrained({ format, messages, tools }: Case): Promise<number> {
  const replies = turnsOf(messages).map(([history, reply]) => format.reply(history, reply, { tools }));
  const recorder = createRecorder({ sampler: scriptedSampler(replies), format, seed: 0 });
  const said: Message[] = [];
  let ids: string[] = [];
  for (const message of messages) {
    if (message.role === 'assistant') {
      const { message: reply } = await recorder.complete({ messages: said, tools });
      ids = (reply.tool_calls ?? []).map(({ id }) => id);
      said.push(reply);
    } else said.push(message.role === 'tool' ? { ...message, tool_call_id: ids.shift() } : message);
  }
  const { spans } = recorder.trajectory();
  const trained = (all: { tokens: number[]; mask: number[] }[]) =>
    all.flatMap(({ tokens, mask }) => tokens.filter((_, i) => mask[i]));
  sameIds(format, trained(spans), replies.flat());
  const taught = encodeConversation(format, messages, { tools });
  sameIds(format, trained(taught), replies.flat());
  if (spans.length === taught.length)
    sameIds(
      format,
      spans.flatMap(({ tokens }) => tokens),
      taught.flatMap(({ tokens }) => tokens),
    );
  assert.ok(spans.length <= taught.length, `${spans.length} spans, where SFT has ${taught.length}`);
  return spans.length;
}
