import type { ChatFormatOptions } from '@temperkit/chat';
import type { CommonSettings } from './common.ts';

export type TemplateSettings = Pick<CommonSettings['model'], 'template' | 'templateVariables' | 'toolDeclaration'>;

/** Any other template is a file. */
export const isNamedTemplate = (template: string | undefined): boolean => template === 'chatml' || template === 'xtml';

/** A recipe's or a checkpoint's template, as `loadChatFormat` and `saveChatFormat` take it. */
export function chatOptionsOf({
  template,
  templateVariables: variables,
  toolDeclaration,
}: TemplateSettings): ChatFormatOptions {
  const rest = { variables, ...(toolDeclaration && { toolDeclaration }) };
  return isNamedTemplate(template) ? { template, ...rest } : { templateFile: template, ...rest };
}

/** What the declaration adds to a stored key. Nothing for `schemas`, which keys that name none stand for. */
export const declarationKey = ({ toolDeclaration }: TemplateSettings): string[] =>
  toolDeclaration === 'short' ? [toolDeclaration] : [];
