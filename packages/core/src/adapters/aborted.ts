import { unlessAborted } from '../concurrency.ts';
import type { ChatResponse } from '../messages.ts';

/**
 * Clients reject when their signal aborts, some only after a wait between retries. A `ChatModel` resolves at once,
 * with what it has: here, nothing.
 */
export async function emptyIfAborted(
  signal: AbortSignal | undefined,
  call: () => Promise<ChatResponse>,
): Promise<ChatResponse> {
  const response = signal?.aborted ? undefined : await unlessAborted(call(), signal);
  const usage = { inputTokens: 0, outputTokens: 0 };
  return response ?? { message: { role: 'assistant', content: '' }, finishReason: 'aborted', usage };
}
