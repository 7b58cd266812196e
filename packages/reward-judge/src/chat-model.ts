import { InputError } from '@temperkit/core';

export function requireChatModel(model: unknown, who: string): void {
  if (typeof model === 'object' && model !== null && 'complete' in model) return;
  throw new InputError(
    `${who} needs a chat model. Wrap a client with fromOpenAI or fromAiSdk from @temperkit/core/adapters.`,
  );
}
