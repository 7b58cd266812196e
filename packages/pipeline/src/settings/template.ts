import type { ChatFormatOptions } from '@temperkit/chat';
import { type CommonSettings, RUN_DATE } from './common.ts';

export type TemplateSettings = Pick<
  CommonSettings['model'],
  'template' | 'templateVariables' | 'toolDeclaration' | 'toolCalls' | 'date' | 'decodeGreedily' | 'splitImages'
>;

/** Any other template is a file. */
export const isNamedTemplate = (template: string | undefined): boolean => template === 'chatml' || template === 'xtml';

/** A recipe's or a checkpoint's template, as `loadChatFormat` and `saveChatFormat` take it. */
export function chatOptionsOf({
  template,
  templateVariables: variables,
  toolDeclaration,
  toolCalls,
  date,
  decodeGreedily,
  splitImages,
}: TemplateSettings): ChatFormatOptions {
  const rest = {
    variables,
    ...(toolDeclaration && { toolDeclaration }),
    ...(toolCalls && { toolCalls }),
    ...(date && { date }),
    ...(decodeGreedily !== undefined && { decodeGreedily }),
    ...(splitImages !== undefined && { splitImages }),
  };
  return isNamedTemplate(template) ? { template, ...rest } : { templateFile: template, ...rest };
}

/** How prompts are written, as stored keys hold it. A key that leaves one out stands for `schemas`, `hermes` and the default date. */
export const promptSettings = ({ toolDeclaration, toolCalls, date, splitImages }: TemplateSettings) => ({
  toolDeclaration: toolDeclaration === 'short' ? toolDeclaration : undefined,
  toolCalls: toolCalls === 'hermes' ? undefined : 'native',
  date: date === RUN_DATE ? undefined : date,
  splitImages: splitImages === undefined ? undefined : String(splitImages),
});

export const promptKey = (model: TemplateSettings): string[] =>
  Object.values(promptSettings(model)).filter((value) => value !== undefined);
