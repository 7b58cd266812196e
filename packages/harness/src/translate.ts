import type { ChatModel, ToolCall } from '@temperkit/core';
import { dialectOf, type HarnessConfig, withBuiltIns } from './config.ts';
import type { Modules } from './modules/types.ts';

/** Lets a script that knows the tools by their given names, and their results as they are, work under any `names` and `results`. */
export function translated(model: ChatModel, config: Partial<HarnessConfig>, modules?: Partial<Modules>): ChatModel {
  const { rename, results } = dialectOf(config, withBuiltIns(modules));
  return {
    async complete(request) {
      const messages = request.messages.map((message) =>
        message.role === 'tool' ? { ...message, content: results.read(message.content) } : message,
      );
      const reply = await model.complete({ ...request, messages });
      const declared = (call: ToolCall): ToolCall => {
        const name = rename(call.function.name);
        const isOwn = request.tools?.some((tool) => tool.function.name === name);
        return isOwn ? { ...call, function: { ...call.function, name } } : call;
      };
      const calls = reply.message.tool_calls;
      return calls ? { ...reply, message: { ...reply.message, tool_calls: calls.map(declared) } } : reply;
    },
  };
}
