import { type ChatFormat, encodeConversation, type TrainingSpan } from '@temperkit/chat';
import { InputError, type Message } from '@temperkit/core';
import { readConversations } from '@temperkit/data';
import type { Recipe } from '../recipe/schema.ts';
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
  /** Conversations that were left out because a hold-out has their prompt. */
  heldOut: number;
  report: DataReport;
}

/** One SFT file as spans. An over-long conversation is dropped whole: cut short, it would teach the model not to end. */
export async function loadSpans(
  file: string,
  { map, encoding }: NonNullable<Recipe['sft']>,
  { format, limit, signal }: ReadContext,
  heldPrompts: ReadonlySet<string>,
): Promise<SftFile> {
  const { conversations, skipped } = await readConversations(file, { map, encoding, signal });
  const report: DataReport = { key: 'sft.data', file, rows: 0, tokens: 0, limit: limit.tokens, overLong: [], skipped };
  const spans: TrainingSpan[] = [];
  const prompts: Message[][] = [];
  let heldOut = 0;
  for (const { messages, line, metadata } of conversations) {
    const own = messages.flatMap(({ role }, i) => (role === 'assistant' ? [messages.slice(0, i)] : []));
    if (own.some((prompt) => heldPrompts.has(promptKey(prompt)))) {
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
      prompts.push(...own);
    }
  }
  if (heldOut === conversations.length) {
    throw new InputError(`${file}: no row is left, since holdOut keeps every prompt in it for evaluation. Add others.`);
  }
  requireRows(report, limit.name);
  return { spans, prompts, heldOut, report };
}
