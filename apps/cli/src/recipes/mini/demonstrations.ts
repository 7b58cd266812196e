/** SFT's conversations. An agent's are played through its real environment and harness, so they are what RL will meet. */
import {
  type AssistantMessage,
  at,
  type ChatModel,
  type ChatRequest,
  type Environment,
  type Message,
  type Random,
  type ToolSpec,
} from '@temperkit/core';
import { runAgent } from '@temperkit/environments';
import type { HarnessPool } from '@temperkit/harness';
import { drawFrom, drawStyle, type Kind, type Move, taskOf } from './tasks/kind.ts';

export interface Conversation {
  messages: Message[];
  tools?: readonly ToolSpec[];
}

/** A model that answers by rule, and the conversations that it has had. */
export function scripted(answer: (request: ChatRequest) => AssistantMessage): ChatModel & { heard: Conversation[] } {
  const heard: Conversation[] = [];
  return {
    heard,
    async complete(request) {
      const message = answer(request);
      heard.push({ messages: [...request.messages, message], tools: request.tools });
      return {
        message,
        finishReason: message.tool_calls ? 'tool_calls' : 'stop',
        usage: { inputTokens: 0, outputTokens: 0 },
      };
    },
  };
}

/** Harnesses differ in what they call the tool that writes a file, and its path. */
function writing({ path, content }: { path: string; content: string }, tools: readonly ToolSpec[] = []) {
  const writer = tools.find(({ function: { name } }) => /^write/i.test(name))?.function;
  if (!writer) throw new Error('the harness has no tool that writes a file');
  const pathKey = Object.keys(writer.parameters?.properties ?? {}).find((key) => key !== 'content') ?? 'path';
  return { tool: writer.name, arguments: { [pathKey]: path, content } };
}

function messageOf(move: Move, tools: readonly ToolSpec[] | undefined): AssistantMessage {
  const message = { role: 'assistant', content: '', reasoning_content: move.thinking } as const;
  if ('reply' in move) return { ...message, content: move.reply };
  const call = 'tool' in move ? move : writing(move, tools);
  const written = { name: call.tool, arguments: JSON.stringify(call.arguments) };
  return { ...message, tool_calls: [{ id: 'call', type: 'function', function: written }] };
}

export async function demonstrate(
  kind: Kind,
  random: Random,
  agent?: { environment: Environment; pool: HarnessPool },
): Promise<Conversation> {
  const problem = drawFrom(kind, 'train', random);
  const [task, moves] = [taskOf(problem), problem.solve(drawStyle(random), random)];
  if (!agent) return { messages: [...task.messages, messageOf(at(moves, 0), undefined)] };
  const model = scripted(({ tools }) => messageOf(at(moves, model.heard.length), tools));
  await runAgent({ environment: agent.environment, task, model, config: agent.pool.draw(random()) });
  return at(model.heard, moves.length - 1);
}
