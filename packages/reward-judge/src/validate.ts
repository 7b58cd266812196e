import { InputError } from '@temperkit/core';
import { z } from 'zod';

/** The first few of zod's issues, on one line. */
export function issuesOf({ issues }: z.ZodError): string {
  return issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join('; ');
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InputError(`${what}: ${issuesOf(result.error)}.`);
}

export function requireChatModel(model: unknown, who: string): void {
  if (typeof model === 'object' && model !== null && 'complete' in model) return;
  throw new InputError(
    `${who} needs a chat model. Wrap a client with fromOpenAI or fromAiSdk from @temperkit/core/adapters.`,
  );
}
