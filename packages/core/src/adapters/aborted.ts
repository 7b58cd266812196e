import type { ChatResponse } from '../messages.ts';

/** Clients reject when their signal aborts, but a `ChatModel` resolves, with what it has: here, nothing. */
export async function unlessAborted(
  signal: AbortSignal | undefined,
  call: () => Promise<ChatResponse>,
): Promise<ChatResponse> {
  try {
    if (!signal?.aborted) return await call();
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  const usage = { inputTokens: 0, outputTokens: 0 };
  return { message: { role: 'assistant', content: '' }, finishReason: 'aborted', usage };
}
