import type { ChatResponse } from '../messages.ts';

/**
 * Clients reject when their signal aborts, some only after a wait between retries. A `ChatModel` resolves at once,
 * with what it has: here, nothing.
 */
export function unlessAborted(
  signal: AbortSignal | undefined,
  call: () => Promise<ChatResponse>,
): Promise<ChatResponse> {
  return new Promise((resolve, reject) => {
    const usage = { inputTokens: 0, outputTokens: 0 };
    const giveUp = (): void => resolve({ message: { role: 'assistant', content: '' }, finishReason: 'aborted', usage });
    if (signal?.aborted) return giveUp();
    signal?.addEventListener('abort', giveUp);
    call()
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', giveUp));
  });
}
