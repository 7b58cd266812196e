/** A call's arguments, between JSON text and XTML. Strings are raw, and other values keep their literal bytes. */
import { readMembers, typeOfJson } from '../json-text.ts';
import { element, plain, type Segment, type Tag } from './elements.ts';

export function renderArguments(text: string): Segment[] {
  const members = text === '' ? [] : readMembers(text);
  // A model reads the json block, so that it can see its mistake, but must not learn to write one.
  if (!members) return element('json', { type: 'object' }, plain(text)).map((part) => ({ ...part, masked: true }));
  return members.flatMap(([key, literal]) => {
    const type = typeOfJson(literal);
    return element('argument', { key, type }, plain(type === 'string' ? JSON.parse(literal) : literal));
  });
}

/** A piece of a call's body as it was sampled. */
export interface Piece {
  text: string;
  /** Set if the piece has a marker in it: the tag, or null if it is not one. */
  tag?: Tag | null;
}

/** The JSON text of a call's arguments, or the content of its json block. Undefined if the body is malformed. */
export function readArguments(body: readonly Piece[]): string | undefined {
  const elements: { tag: Tag; value: string }[] = [];
  let open: { tag: Tag; value: string } | undefined;
  for (const { text, tag } of body) {
    if (tag === null) return undefined;
    if (!tag) {
      if (open) open.value += text;
      else if (text.trim() !== '') return undefined;
    } else if (!open) open = { tag, value: '' };
    else if (tag.name !== `/${open.tag.name}`) return undefined;
    else {
      elements.push(open);
      open = undefined;
    }
  }
  if (open) return undefined;
  if (elements.length === 1 && elements[0]?.tag.name === 'json') return elements[0].value;

  const members: string[] = [];
  for (const { tag, value } of elements) {
    const [key, type] = [tag.attributes.get('key'), tag.attributes.get('type')];
    const literal = type === 'string' ? JSON.stringify(value) : value;
    if (tag.name !== 'argument' || key === undefined || !type || typeOfJson(literal) !== type) return undefined;
    members.push(`${JSON.stringify(key)}: ${literal}`);
  }
  return `{${members.join(', ')}}`;
}
