import { type ChatFormat, loadChatFormat } from '@temperkit/chat';
import type { Sampler } from '@temperkit/core';
import { chatOptionsOf } from '@temperkit/pipeline';
import type { Context } from './context.ts';
import { type DraftFlags, draftOf, findModel, type ModelOptions } from './options.ts';

/** The chat format that a model was saved with, unless a flag says otherwise. */
export const formatOf = (
  directory: string,
  saved: Parameters<typeof chatOptionsOf>[0],
  { template = saved.template, splitImages = saved.splitImages }: ModelOptions,
): Promise<ChatFormat> => loadChatFormat(directory, chatOptionsOf({ ...saved, template, splitImages }));

/** The model that a command's flags name, with its template and its draft head. */
export async function openModel(
  options: ModelOptions & DraftFlags,
  { signal, startRuntime }: Context,
): Promise<{ sampler: Sampler; format: ChatFormat; contextLength: number }> {
  const { base, checkpoint, qat, quantize, draft, ...saved } = await findModel(options);
  const runtime = await startRuntime(options);
  const { directory, contextLength } = await runtime.describe(base, { signal });
  const format = await formatOf(directory, saved, options);
  const sampler = await runtime.open({ base, checkpoint, qat, quantize, draft: draftOf(options, draft) });
  return { sampler, format, contextLength };
}
