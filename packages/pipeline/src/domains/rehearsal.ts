import { type ChatFormat, encodePrompt } from '@temperkit/chat';
import { type ChatModel, InputError, mean, messageOf, type Task, TemperkitError } from '@temperkit/core';
import { runAgent } from '@temperkit/environments';
import type { Agent } from '@temperkit/rollouts';

const DRAWS = 3;

/**
 * Starts one task under a few harnesses, and ends each attempt at its first turn. So a sandbox that cannot start, or a
 * prompt that cannot fit, is found before any training. Returns the mean length of that first prompt.
 */
export async function rehearse(
  name: string,
  { environment, pool, equipment }: Agent,
  task: Task,
  context: { format: ChatFormat; contextLength: number; signal: AbortSignal | undefined },
): Promise<{ promptTokens: number; warnings: string[] }> {
  const { format, contextLength, signal } = context;
  const lengths: number[] = [];
  const model: ChatModel = {
    async complete({ messages, tools }) {
      lengths.push(encodePrompt(format, messages, { tools }).tokens.length);
      const usage = { inputTokens: 0, outputTokens: 0 };
      return { message: { role: 'assistant', content: '' }, finishReason: 'length', usage };
    },
  };
  const onOutage = (error: Error): never => {
    throw error;
  };
  const configs = pool ? [...pool.training] : [undefined];
  const chosen =
    configs.length <= DRAWS ? configs : Array.from({ length: DRAWS }, (_, i) => pool?.draw('rehearsal', i));
  for (const config of chosen) {
    await runAgent({ environment, task, model, config, ...equipment, signal, onOutage }).catch((cause) => {
      signal?.throwIfAborted();
      const message = `domains.${name}: task ${task.id} could not start: ${messageOf(cause)}`;
      throw new (InputError.is(cause) ? InputError : TemperkitError)(message, { cause });
    });
  }

  const [shortest, longest] = [Math.min(...lengths), Math.max(...lengths)];
  const say = (tokens: number): string =>
    `domains.${name}: with its harness and tools, task ${task.id} takes ${tokens} of the model's ${contextLength} ` +
    'tokens of context before the first turn. Draw from smaller harnesses, such as minimal, or use another model.';
  if (shortest >= contextLength) throw new InputError(say(shortest));
  return { promptTokens: Math.round(mean(lengths)), warnings: longest > 0.75 * contextLength ? [say(longest)] : [] };
}
