/**
 * This package writes what a template leaves out: tools, calls, results and thinking. A saved template opens with Jinja
 * that does the same for other programs. Loading takes it off again, since it cannot keep text apart from markup.
 */

import { declarationIn, type ToolDeclaration } from './hermes/declaration.ts';

/** `native` is the template's own way to call tools, if it has one. `hermes` is `<tool_call>` blocks of JSON. */
export type ToolCalls = 'native' | 'hermes';

const FORMATS: Record<ToolCalls, number> = { hermes: 1, native: 2 };
const opening = (isGiven: boolean, toolCalls: ToolCalls): string =>
  `{#- temperkit preamble, format ${FORMATS[toolCalls]}: messages as they were trained, for ${isGiven ? 'a custom' : "the base model's"} template -#}\n`;
const CLOSING = '\n{#- end of the temperkit preamble #}\n';

export interface TemplateText {
  source: string;
  /** The user chose it, in place of the model's own. */
  isGiven: boolean;
  /** How the model was trained to read tools, where the template itself does not say. */
  declaration?: ToolDeclaration;
  toolCalls?: ToolCalls;
  date?: string;
}

export const withPreamble = (preamble: string, { source, isGiven, toolCalls = 'native' }: TemplateText): string =>
  opening(isGiven, toolCalls) + preamble + CLOSING + source;

/** A saved template as it was before saving. Any other is left as it is. */
export function withoutPreamble(template: TemplateText): TemplateText {
  const kinds = [true, false].flatMap((isGiven) =>
    (['native', 'hermes'] as const).map((toolCalls) => ({ isGiven, toolCalls })),
  );
  const kind = kinds.find(({ isGiven, toolCalls }) => template.source.startsWith(opening(isGiven, toolCalls)));
  const end = template.source.indexOf(CLOSING);
  if (!kind || end < 0) return template;
  const preamble = template.source.slice(0, end);
  const source = template.source.slice(end + CLOSING.length);
  return { source, ...kind, declaration: declarationIn(preamble), date: template.date };
}
