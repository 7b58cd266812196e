type Seen = Map<object, Set<object>>;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const tagOf = (value: object) => Object.prototype.toString.call(value);

// biome-ignore lint/suspicious/noDoubleEquals: this is the comparison that `assert.equal` promises
export const looselyEqual = (a: unknown, b: unknown): boolean => a == b || Object.is(a, b);

/** What an object holds apart from its enumerable properties. */
function hiddenParts(value: object): unknown[] {
  if (value instanceof Date) return [value.getTime()];
  if (value instanceof RegExp) return [value.source, value.flags, value.lastIndex];
  if (value instanceof Error) return [value.name, value.message];
  if (value instanceof ArrayBuffer) return [new Uint8Array(value)];
  if (value instanceof DataView) return [new Uint8Array(value.buffer, value.byteOffset, value.byteLength)];
  if (Array.isArray(value)) return [value.length];
  const isBoxed = [Number, String, Boolean, BigInt, Symbol].some((type) => value instanceof type);
  return isBoxed ? [value.valueOf()] : [];
}

function keysOf(value: object, strict: boolean): PropertyKey[] {
  const symbols = strict ? Object.getOwnPropertySymbols(value) : [];
  return [...Object.keys(value), ...symbols.filter((key) => Object.prototype.propertyIsEnumerable.call(value, key))];
}

function sameInAnyOrder(a: unknown[], b: unknown[], equal: (x: unknown, y: unknown) => boolean): boolean {
  const unmatched = new Set(b.keys());
  const matches = (item: unknown) => {
    for (const index of unmatched) if (equal(item, b[index])) return unmatched.delete(index);
    return false;
  };
  return a.length === b.length && a.every(matches);
}

/** The comparison of `assert.deepStrictEqual`, or without `strict` of `assert.deepEqual`. */
export function deepEqual(a: unknown, b: unknown, strict: boolean, seen: Seen = new Map()): boolean {
  if (Object.is(a, b)) return true;
  if (!isObject(a) || !isObject(b)) return !strict && !isObject(a) && !isObject(b) && looselyEqual(a, b);
  if (tagOf(a) !== tagOf(b) || (strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;

  const partners = seen.get(a) ?? new Set();
  if (partners.has(b)) return true;
  seen.set(a, partners.add(b));
  const equal = (x: unknown, y: unknown) => deepEqual(x, y, strict, seen);
  const [keys, otherKeys, otherParts] = [keysOf(a, strict), new Set(keysOf(b, strict)), hiddenParts(b)];
  const isCollection = (value: object) => value instanceof Map || value instanceof Set;
  const result =
    hiddenParts(a).every((part, index) => deepEqual(part, otherParts[index], true, seen)) &&
    keys.length === otherKeys.size &&
    keys.every((key) => otherKeys.has(key) && equal(Reflect.get(a, key), Reflect.get(b, key))) &&
    (!isCollection(a) || !isCollection(b) || sameInAnyOrder([...a], [...b], equal));
  partners.delete(b);
  return result;
}
