import { InputError } from '@temperkit/core';

const FRONT_MATTER = /^\s*---[ \t]*\r?\n(?:(.*?)\r?\n)??---[ \t]*(?:\r?\n|$)/s;

/** A card's YAML, and the Markdown after it. */
export async function splitCard(text: string, place: string): Promise<{ metadata: unknown; body: string }> {
  const [whole = '', source = ''] = FRONT_MATTER.exec(text) ?? [];
  const { parseDocument } = await import('yaml');
  const document = parseDocument(source, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw new InputError(`${place} opens with YAML that cannot be read: ${error.message}.`);
  return { metadata: document.toJS({ maxAliasCount: 10_000 }) ?? {}, body: text.slice(whole.length) };
}
