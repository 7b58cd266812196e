import type { ChatFormatOptions } from '@temperkit/chat';
import type { Recipe } from './schema.ts';

export type TemplateSettings = Pick<Recipe['model'], 'template' | 'templateVariables'>;

/** A recipe's or a checkpoint's template, as `loadChatFormat` and `saveChatFormat` take it. */
export function chatOptionsOf({ template, templateVariables: variables }: TemplateSettings): ChatFormatOptions {
  return template === 'chatml' ? { template, variables } : { templateFile: template, variables };
}
