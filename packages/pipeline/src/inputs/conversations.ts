import { type ChatFormat, encodeConversation, type TrainingSpan } from '@temperkit/chat';
import { InputError, type Message } from '@temperkit/core';
import { type Conversation, type ReadOptions, readConversations } from '@temperkit/data';
import type { DataReport } from '../summary.ts';
import { type Limit, requireRows, unlessSkipped } from './report.ts';
import { promptKey } from './task-files.ts';
import { declaredTools } from './tools.ts';

export interface ReadContext {
  format: ChatFormat;
  limit: Limit;
  signal: AbortSignal | undefined;
}

export interface SftFile {
  spans: TrainingSpan[];
  /** What each reply that is trained on answers. */
  prompts: Message[][];
  /** Conversations that were left out for the evaluation's sake. */
  heldOut: number;
  report: DataReport;
}

const promptsIn = (messages: readonly Message[]): Message[][] =>
  messages.flatMap(({ role }, i) => (role === 'assistant' ? [messages.slice(0, i)] : []));

/** One SFT file as spans. An over-long conversation is dropped whole: cut short, it would teach the model not to end. */
export async function loadSpans(
  file: string,
  { map, encoding }: Pick<ReadOptions, 'map' | 'encoding'>,
  { format, limit, signal }: ReadContext,
  { key, isHeld }: { key: string; isHeld(conversation: Conversation): boolean },
): Promise<SftFile> {
  const { conversations, skipped } = await readConversations(file, { map, encoding, signal });
  const report: DataReport = { key, file, rows: 0, tokens: 0, limit: limit.tokens, overLong: [], skipped };
  const spans: TrainingSpan[] = [];
  const prompts: Message[][] = [];
  let heldOut = 0;
  for (const conversation of conversations) {
    const { messages, line, metadata } = conversation;
    if (isHeld(conversation)) {
      heldOut++;
      continue;
    }
    const encoded = unlessSkipped(report, line, () =>
      encodeConversation(format, messages, { tools: declaredTools(messages, metadata?.tools) }),
    );
    if (!encoded) continue;
    if (encoded.length === 0) report.skipped.push({ line, reason: 'no reply in it follows a prompt.' });
    else if (encoded.some(({ tokens }) => tokens.length > limit.tokens)) report.overLong.push(line);
    else {
      report.rows++;
      for (const { tokens } of encoded) report.tokens += tokens.length;
      spans.push(...encoded);
      prompts.push(...promptsIn(messages));
    }
  }
  if (heldOut < conversations.length) requireRows(report, limit.name);
  return { spans, prompts, heldOut, report };
}

/** One of `sft.data`, without the conversations whose prompt a hold-out has. */
export async function loadSftFile(
  file: string,
  options: Pick<ReadOptions, 'map' | 'encoding'>,
  context: ReadContext,
  heldPrompts: ReadonlySet<string>,
): Promise<SftFile> {
  const isHeld = ({ messages }: Conversation) =>
    promptsIn(messages).some((prompt) => heldPrompts.has(promptKey(prompt)));
  const read = await loadSpans(file, options, context, { key: 'sft.data', isHeld });
  if (read.report.rows > 0) return read;
  throw new InputError(`${file}: no row is left, since holdOut keeps every prompt in it for evaluation. Add others.`);
}
