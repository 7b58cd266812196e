import type { ChatFormatOptions } from '@temperkit/chat';
import type { CommonSettings } from './common.ts';

export type TemplateSettings = Pick<CommonSettings['model'], 'template' | 'templateVariables'>;

/** Any other template is a file. */
export const isNamedTemplate = (template: string | undefined): boolean => template === 'chatml' || template === 'xtml';

/** A recipe's or a checkpoint's template, as `loadChatFormat` and `saveChatFormat` take it. */
export function chatOptionsOf({ template, templateVariables: variables }: TemplateSettings): ChatFormatOptions {
  return isNamedTemplate(template) ? { template, variables } : { templateFile: template, variables };
}
