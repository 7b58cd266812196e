/** Values as Python holds and prints them. Chat templates are written for Python, and models learn what it prints. */

/** An int is a `bigint`, so a `number` is a float even where it is whole. A dict keeps the order of its keys. */
export type Value = null | boolean | bigint | number | string | Value[] | Map<string, Value>;

/** Python turns to an exponent below 1e-4 and from 1e16, and gives it two digits. */
function writeFloat(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return value.toExponential().replace(/(e[+-])(\d)$/, '$10$2');
  if (Object.is(value, -0)) return '-0.0';
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

type Scalar = null | boolean | string;

function write(value: Value, writeScalar: (scalar: Scalar) => string, indent = '', margin = '\n'): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return writeFloat(value);
  if (typeof value !== 'object' || value === null) return writeScalar(value);
  const inner = (item: Value): string => write(item, writeScalar, indent, margin + indent);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const items = Array.isArray(value)
    ? value.map(inner)
    : [...value].map(([key, item]) => `${writeScalar(key)}: ${inner(item)}`);
  return indent && items.length > 0
    ? `${open}${items.map((item) => margin + indent + item).join(',')}${margin}${close}`
    : `${open}${items.join(', ')}${close}`;
}

/** `json.dumps`, with non-ASCII kept. */
export const dumps = (value: Value, indent = 0): string => write(value, JSON.stringify, ' '.repeat(indent));

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };
/** A backslash, or what Python does not print. Markup's own escapes are left to be restored. */
const ESCAPED = /\\|(?![ \uFDD0-\uFDD2])[\p{C}\p{Z}]/gu;

function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  const [letter, digits] = hex.length <= 2 ? ['x', 2] : hex.length <= 4 ? ['u', 4] : ['U', 8];
  return SHORT_ESCAPES[character] ?? `\\${letter}${hex.padStart(digits, '0')}`;
}

function reprOfScalar(scalar: Scalar): string {
  if (typeof scalar !== 'string') return scalar === null ? 'None' : scalar ? 'True' : 'False';
  const text = scalar.replace(ESCAPED, escapeCharacter);
  return text.includes("'") && !text.includes('"') ? `"${text}"` : `'${text.replaceAll("'", "\\'")}'`;
}

export const str = (value: Value): string => (typeof value === 'string' ? value : write(value, reprOfScalar));

/** The value with every string changed, keys included. */
export function mapStrings(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [change(key), mapStrings(item, change)]));
  return value;
}
