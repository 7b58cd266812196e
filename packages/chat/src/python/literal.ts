/** Reads a literal of Python or of JSON. Templates mix the two, and so do the models that learned from them. */
import type { Value } from './values.ts';

export interface Literal {
  value: Value;
  end: number;
}

const DEEPEST = 100;
const WORDS: Record<string, Value> = { True: true, true: true, False: false, false: false, None: null, null: null };
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', '\n': '' };
const CLOSERS: Record<string, string> = { '[': ']', '(': ')', '{': '}' };

/** What a sticky pattern matches at a place. */
export function matchAt(pattern: RegExp, text: string, place: number): RegExpExecArray | null {
  pattern.lastIndex = place;
  return pattern.exec(text);
}

export const skipSpace = (text: string, place: number): number =>
  place + (matchAt(/\s*/y, text, place)?.[0].length ?? 0);

/** As in Python, a backslash that starts no escape stays. */
const decodeEscapes = (body: string): string =>
  body.replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[\\'"/nrtbf\n])/g,
    (_, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );

function readString(text: string, start: number): Literal | undefined {
  for (let i = start + 1; i < text.length; i += text[i] === '\\' ? 2 : 1) {
    if (text[i] === text[start]) return { value: decodeEscapes(text.slice(start + 1, i)), end: i + 1 };
  }
  return undefined;
}

function readScalar(text: string, start: number): Literal | undefined {
  const [word, fraction] = matchAt(/-?\d+(\.\d*)?(?:[eE][+-]?\d+)?|[A-Za-z]+/y, text, start) ?? [];
  if (word === undefined) return undefined;
  const end = start + word.length;
  if (Object.hasOwn(WORDS, word)) return { value: WORDS[word] ?? null, end };
  if (/^-?0\d/.test(word)) return undefined;
  if (fraction === undefined && /^-?\d+$/.test(word)) return { value: BigInt(word), end };
  return Number.isFinite(Number(word)) ? { value: Number(word), end } : undefined;
}

/** The literal at `from`, after any white space. */
export function readLiteral(text: string, from: number, depth = 0): Literal | undefined {
  const start = skipSpace(text, from);
  const opener = text.charAt(start);
  if (opener === '"' || opener === "'") return readString(text, start);
  const closer = CLOSERS[opener];
  if (!closer) return readScalar(text, start);
  if (depth === DEEPEST) return undefined;

  const [items, members] = [[] as Value[], new Map<string, Value>()];
  let place = skipSpace(text, start + 1);
  while (text[place] !== closer) {
    let item = readLiteral(text, place, depth + 1);
    if (item && opener === '{') {
      const [key, colon] = [item.value, skipSpace(text, item.end)];
      item = text[colon] === ':' && typeof key === 'string' ? readLiteral(text, colon + 1, depth + 1) : undefined;
      if (item) members.set(String(key), item.value);
    }
    if (!item) return undefined;
    items.push(item.value);
    place = skipSpace(text, item.end);
    if (text[place] === ',') place = skipSpace(text, place + 1);
    else if (text[place] !== closer) return undefined;
  }
  return { value: opener === '{' ? members : items, end: place + 1 };
}

/** The value of a text that is one literal and no more. */
export function literalOf(text: string): Value | undefined {
  const literal = readLiteral(text, 0);
  return literal && skipSpace(text, literal.end) === text.length ? literal.value : undefined;
}
