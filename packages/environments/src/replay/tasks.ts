import { createHash } from 'node:crypto';
import { InputError, type Json, type Message, type Task, type ToolSpec } from '@temperkit/core';
import { type ReadOptions, readConversations, type Skipped } from '@temperkit/data';
import { optionalColumn } from '../parse.ts';
import { impliedTools, toolsSchema } from './tools.ts';

export interface LoggedConversation {
  id?: string;
  /** Where it is in its file. By default its place in the list, from 1. */
  line?: number;
  messages: readonly Message[];
  /** `tools` declares its tools. */
  metadata?: Task['metadata'];
}

export interface ReplayTasks {
  tasks: (Task & { line: number })[];
  skipped: Skipped[];
  /** A file's columns and message keys that nothing reads. */
  unused?: string[];
}

/** Loggers often split one turn into its text and its calls, or into one message per call. */
function wholeTurns(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last?.role === 'assistant' && message.role === 'assistant') {
      const content = [last.content, message.content].filter((text) => text.trim() !== '').join('\n\n');
      const calls = [...(last.tool_calls ?? []), ...(message.tool_calls ?? [])];
      turns[turns.length - 1] = { ...last, content, ...(calls.length > 0 && { tool_calls: calls }) };
    } else turns.push(message);
  }
  return turns;
}

function cutAtTurns(id: string, line: number, { messages, metadata }: LoggedConversation, implied: ToolSpec[]) {
  const tools = optionalColumn({ id, messages: [], metadata }, 'tools', toolsSchema) ?? implied;
  const turns = wholeTurns(messages);
  const firstUser = turns.findIndex(({ role }) => role === 'user');
  const tasks = turns.flatMap((turn, index) => {
    // A greeting answers nothing, and an empty turn shows nothing.
    if (turn.role !== 'assistant' || firstUser < 0 || index < firstUser) return [];
    if (turn.content.trim() === '' && !turn.tool_calls?.length) return [];
    const logged = { content: turn.content, tool_calls: turn.tool_calls ?? [] };
    const columns = { ...metadata, conversation: id, tools, logged } as unknown as Record<string, Json>;
    return [{ id: `${id}/${index + 1}`, line, messages: turns.slice(0, index), metadata: columns }];
  });
  if (tasks.length > 0) return tasks;
  throw new InputError('no assistant turn follows a user message.');
}

/** One task for each assistant turn. Split them by `metadata.conversation`, since later prompts hold earlier answers. */
export function replayTasks(conversations: readonly LoggedConversation[]): ReplayTasks {
  const implied = impliedTools(conversations.flatMap(({ messages }) => messages));
  const [tasks, skipped]: [ReplayTasks['tasks'], Skipped[]] = [[], []];
  const ids = new Set<string>();
  for (const [index, conversation] of conversations.entries()) {
    const { line = index + 1, messages } = conversation;
    const name = conversation.id ?? createHash('sha256').update(JSON.stringify(messages)).digest('hex').slice(0, 16);
    try {
      for (const task of cutAtTurns(name, line, conversation, implied)) {
        let id = task.id;
        for (let copy = 2; ids.has(id); copy++) id = `${task.id}#${copy}`;
        ids.add(id);
        tasks.push({ ...task, id });
      }
    } catch (error) {
      if (!InputError.is(error)) throw error;
      skipped.push({ line, reason: error.message });
    }
  }
  return { tasks, skipped };
}

/** `replayTasks` of a log in any format that `@temperkit/data` reads. */
export async function readReplayTasks(file: string, options: ReadOptions = {}): Promise<ReplayTasks> {
  const read = await readConversations(file, options);
  const { tasks, skipped } = replayTasks(read.conversations);
  const [first] = skipped;
  if (tasks.length === 0 && first)
    throw new InputError(`${file} line ${first.line}: ${first.reason} No row can be used.`);
  return { tasks, skipped: [...read.skipped, ...skipped].sort((a, b) => a.line - b.line), unused: read.unused };
}
