/**
 * Whether two JSON values agree, numbers to within `tolerance`: absolute below 1 and relative above.
 * Whole numbers below 2^53 must be equal. The depth of the walk is that of `expected`, which is trusted.
 */
export function isCloseTo(actual: unknown, expected: unknown, tolerance: number): boolean {
  if (typeof expected === 'number' && typeof actual === 'number') {
    if (Number.isSafeInteger(expected) && Number.isSafeInteger(actual)) return actual === expected;
    return Math.abs(actual - expected) <= tolerance * Math.max(1, Math.abs(expected));
  }
  if (typeof expected !== 'object' || typeof actual !== 'object' || !expected || !actual) return actual === expected;
  const entries = Object.entries(expected);
  return (
    Array.isArray(actual) === Array.isArray(expected) &&
    Object.keys(actual).length === entries.length &&
    entries.every(([key, value]) => Object.hasOwn(actual, key) && isCloseTo(Reflect.get(actual, key), value, tolerance))
  );
}

/** In the sandbox: a value as plain JSON. Typed arrays become lists, and NaN does not pass for `null`. */
export const PLAIN_JSON = `
const plain = (value) =>
  value === undefined ? undefined : JSON.parse(JSON.stringify(value, (_, item) => {
    if (typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item))) return String(item);
    if (typeof item === 'function' || typeof item === 'symbol') return '[' + typeof item + ']';
    return ArrayBuffer.isView(item) || item instanceof Set || item instanceof Map ? Array.from(item) : item;
  }));`;

/** `plain`, and `isCloseTo` as `agree`, for the tests that an agent runs itself. */
export const comparisonFor = (tolerance: number): string => `${PLAIN_JSON.trim()}
const agree = (a, b) =>
  typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) <= ${tolerance} * Math.max(1, Math.abs(b))
  : a && b && typeof a === 'object' && typeof b === 'object'
    ? Object.keys(a).length === Object.keys(b).length && Object.keys(b).every((key) => agree(a[key], b[key]))
    : a === b;`;
