/**
 * This package writes what a template leaves out: tools, calls, results and thinking. A saved template opens with Jinja
 * that does the same for other programs. Loading takes it off again, since it cannot keep text apart from markup.
 */

import { declarationIn, type ToolDeclaration } from './hermes/declaration.ts';

const opening = (isGiven: boolean): string =>
  `{#- temperkit preamble, format 1: messages as they were trained, for ${isGiven ? 'a custom' : "the base model's"} template -#}\n`;
const CLOSING = '\n{#- end of the temperkit preamble #}\n';

export interface TemplateText {
  source: string;
  /** The user chose it, in place of the model's own. */
  isGiven: boolean;
  /** How the model was trained to read tools, where the template itself does not say. */
  declaration?: ToolDeclaration;
}

export const withPreamble = (preamble: string, { source, isGiven }: TemplateText): string =>
  opening(isGiven) + preamble + CLOSING + source;

/** A saved template as it was before saving. Any other is left as it is. */
export function withoutPreamble(template: TemplateText): TemplateText {
  const isGiven = [true, false].find((kind) => template.source.startsWith(opening(kind)));
  const end = template.source.indexOf(CLOSING);
  if (isGiven === undefined || end < 0) return template;
  const declaration = declarationIn(template.source.slice(0, end));
  return { source: template.source.slice(end + CLOSING.length), isGiven, declaration };
}
