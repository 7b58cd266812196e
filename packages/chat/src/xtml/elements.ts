/** XTML's four special tokens. Tag names and attributes are ordinary text between them. */
export const XTML_MARKERS = {
  open: '<|open|>',
  close: '<|close|>',
  separator: '<|sep|>',
  endOfMessage: '<|end_of_msg|>',
} as const;

export type XtmlMarkerIds = Record<keyof typeof XTML_MARKERS, number>;

/** Tokenised on its own: as one marker if `special`, and otherwise as text, whatever it spells. */
export interface XtmlSegment {
  text: string;
  special: boolean;
}

export interface Segment extends XtmlSegment {
  /** Left out of the loss even in an assistant's turn. */
  masked?: true;
}

type Attributes = Readonly<Record<string, string | undefined>>;

const marker = (name: keyof typeof XTML_MARKERS): Segment => ({ text: XTML_MARKERS[name], special: true });

export function plain(...texts: readonly string[]): Segment[] {
  return texts.filter((text) => text !== '').map((text) => ({ text, special: false }));
}

export function openTag(name: string, attributes: Attributes = {}): Segment[] {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [` ${key}`, '="', value.replaceAll('&', '&amp;').replaceAll('"', '&quot;'), '"'],
  );
  return [marker('open'), ...plain(name, ...written), marker('separator')];
}

export function element(name: string, attributes: Attributes, body: readonly Segment[]): Segment[] {
  return [...openTag(name, attributes), ...body, marker('close'), ...plain(name), marker('separator')];
}

export function message(attributes: Attributes, body: readonly Segment[]): Segment[] {
  return [...element('message', attributes, body), marker('endOfMessage')];
}

export interface Tag {
  /** The tag's name, after a slash if it closes. */
  name: string;
  attributes: ReadonlyMap<string, string>;
}

/** Reads the text between an opening or closing marker and the separator. Undefined if it is no tag. */
export function readTag(text: string, closes: boolean): Tag | undefined {
  const [, name, rest = ''] = /^(\w+)((?:\s+\w+="[^"]*")*)$/.exec(text.trim()) ?? [];
  if (name === undefined) return undefined;
  const attributes = [...rest.matchAll(/(\w+)="([^"]*)"/g)].map(
    ([, key = '', value = '']) => [key, value.replaceAll('&quot;', '"').replaceAll('&amp;', '&')] as const,
  );
  return { name: closes ? `/${name}` : name, attributes: new Map(attributes) };
}
