import {
  type ChatModel,
  type ChatRequest,
  type ChatResponse,
  deriveSeed,
  InputError,
  messageOf,
  OutageError,
  statusOf,
} from '@temperkit/core';

/** Some servers take no seed beyond 32 bits. */
export const requestSeed = (...parts: (number | string)[]): number => deriveSeed(...parts) % 2 ** 31;

/** A prompt that is too long, or that trips a filter. It would stop every resumed run, so it costs only its own attempt. */
export class RefusedPrompt extends OutageError {}

const isRefusal = (error: unknown): boolean => [400, 413, 422].includes(statusOf(error) ?? 0);

/** Servers refuse a wrong setting with the same status as a bad prompt. Asking once more, with a harmless one, tells which. */
export async function complete(model: ChatModel, request: ChatRequest): Promise<ChatResponse> {
  try {
    return await model.complete(request);
  } catch (cause) {
    if (!isRefusal(cause)) throw cause;
    await model.complete({ ...request, messages: [{ role: 'user', content: 'Reply with {}.' }] }).catch((error) => {
      if (!isRefusal(error)) throw error;
      const message = `The model's server refuses even a harmless prompt, so check its settings: ${messageOf(error)}`;
      throw new InputError(message, { cause: error });
    });
    throw new RefusedPrompt(`The model's server refused the prompt: ${messageOf(cause)}`, { cause });
  }
}
