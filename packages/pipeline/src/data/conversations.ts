import { type ChatFormat, encodeConversation, type TrainingSpan } from '@temperkit/chat';
import type { Message } from '@temperkit/core';
import { type Conversation, type ReadOptions, readConversations } from '@temperkit/data';
import type { DataReport } from '../results/summary.ts';
import { eachRow, type Watchers } from './each-row.ts';
import { holdOut, type Limit, startReport, unlessSkipped } from './report.ts';
import type { SpanPacker } from './spans.ts';
import { declaredTools } from './tools.ts';

export interface ReadContext extends Watchers {
  format: ChatFormat;
  limit: Limit;
}

export interface ConversationFile extends Pick<DataReport, 'file' | 'skipped' | 'unused'> {
  rows: Conversation[];
  hasImages?: boolean;
}

export async function readConversationFile(file: string, options: ReadOptions): Promise<ConversationFile> {
  const { conversations: rows, ...rest } = await readConversations(file, options);
  return { ...rest, file, rows };
}

/** What each reply that is trained on answers. */
export const promptsIn = (messages: readonly Message[]): Message[][] =>
  messages.flatMap((turn, i) => (turn.role === 'assistant' && turn.weight !== 0 ? [messages.slice(0, i)] : []));

/** What SFT trains of a row. */
export const spansOf = (format: ChatFormat, { messages, metadata }: Conversation): TrainingSpan[] =>
  encodeConversation(format, messages, { tools: declaredTools(messages, metadata?.tools) });

/**
 * Packs a file's conversations, and returns the positions of those that it kept.
 *
 * An over-long conversation is dropped whole: cut short, it would teach the model not to end.
 */
export async function packConversations(
  read: ConversationFile,
  { key, packer, isHeld }: { key: string; packer: SpanPacker; isHeld(conversation: Conversation): boolean },
  context: ReadContext,
): Promise<{ report: DataReport; kept: number[] }> {
  const { format, limit } = context;
  const report = startReport(key, read, limit);
  const kept: number[] = [];
  await eachRow(read.rows, { activity: 'tokenizing', file: read.file }, context, (conversation, index) => {
    const { line } = conversation;
    if (isHeld(conversation)) return holdOut(report, line);
    const spans = unlessSkipped(report, line, () => spansOf(format, conversation));
    if (!spans) return;
    if (spans.length === 0) report.skipped.push({ line, reason: 'it has no reply to train that follows a prompt.' });
    else if (spans.some(({ tokens }) => tokens.length > limit.tokens)) report.overLong.push(line);
    else {
      report.rows++;
      kept.push(index);
      for (const span of spans) {
        report.tokens += span.tokens.length;
        packer.add(span);
      }
    }
  });
  return { report, kept };
}
