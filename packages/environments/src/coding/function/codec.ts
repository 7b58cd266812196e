/**
 * In the sandbox: values as JSON text, with a tag on all that JSON would lose. No getter, proxy or `valueOf` survives it.
 *
 * An instance of one of the stub's classes, which each side puts in `$classes`, takes the other side's own class. A
 * function or a method cannot cross, and arrives as one that only calls `onCall`.
 */
export const CODEC = `
globalThis.$classes = {};
const LISTS = { Set, Map, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array };
const ERRORS = { TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError, Error };
const nameIn = (classes, value) => Object.keys(classes).find((name) => value instanceof classes[name]);
const classIn = (classes, name) => (Object.hasOwn(classes, name) ? classes[name] : undefined);
function methodsOf(value) {
  const prototype = Object.getPrototypeOf(value);
  if (!prototype || prototype === Object.prototype || prototype === Error.prototype) return [];
  const own = Reflect.ownKeys(prototype).filter((key) => key !== 'constructor' && (typeof key === 'string' || key === Symbol.iterator));
  return [...own.map(String), ...methodsOf(prototype)];
}
function pack(value, onOpaque) {
  const type = typeof value;
  const inner = (item) => pack(item, onOpaque);
  if (type === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? value : ['number', value === 0 ? '-0' : String(value)];
  if (type === 'bigint' || type === 'undefined') return [type, String(value)];
  if (type === 'function' || type === 'symbol') return onOpaque?.(value), ['opaque', type];
  if (type !== 'object' || value === null) return value;
  if (value instanceof Date) return ['Date', pack(value.getTime())];
  if (value instanceof RegExp) return ['RegExp', value.source, value.flags];
  const list = Array.isArray(value) ? 'Array' : nameIn(LISTS, value);
  if (list) return [list, Array.from(value, inner)];
  const entries = Object.entries(value).map(inner);
  const own = nameIn($classes, value);
  if (value instanceof Error) {
    const hidden = ['name', 'message', 'cause', 'errors'].filter((key) => key in value).map((key) => inner([key, value[key]]));
    return ['Error', entries, own ?? nameIn(ERRORS, value), hidden];
  }
  return ['Object', entries, own ?? '', own ? [] : methodsOf(value)];
}
function unpack(packed, onCall) {
  if (!Array.isArray(packed)) return packed;
  const [tag, data, detail, hidden] = packed;
  const inner = (item) => unpack(item, onCall);
  const hide = (object, key, value) => Object.defineProperty(object, key, { value, writable: true, configurable: true });
  if (tag === 'undefined') return undefined;
  if (tag === 'number') return Number(data);
  if (tag === 'bigint') return BigInt(data);
  if (tag === 'opaque') return data === 'function' ? function () { return onCall?.(); } : Symbol(data);
  if (tag === 'Date') return new Date(inner(data));
  if (tag === 'RegExp') return new RegExp(data, detail);
  const items = data.map(inner);
  if (tag === 'Array') return items;
  if (tag === 'Error') {
    const error = Object.setPrototypeOf(new Error(), (classIn($classes, detail) ?? classIn(ERRORS, detail)).prototype);
    for (const [key, value] of hidden.map(inner)) hide(error, key, value);
    return Object.defineProperties(error, Object.getOwnPropertyDescriptors(Object.fromEntries(items)));
  }
  if (tag !== 'Object') return new (classIn(LISTS, tag))(items);
  const object = Object.setPrototypeOf(Object.fromEntries(items), (classIn($classes, detail) ?? Object).prototype);
  if (Object.hasOwn(object, 'valueOf') && typeof object.valueOf === 'function') delete object.valueOf;
  for (const name of hidden) {
    const key = name === String(Symbol.iterator) ? Symbol.iterator : name;
    if (!(key in object)) Object.defineProperty(object, key, { get: onCall, configurable: true });
  }
  return object;
}`;

/** Fills `$classes`, latest first, so that a subclass is found before its parent. The agent may have dropped some. */
export const registering = (classes: readonly string[]): string =>
  classes
    .toReversed()
    .map((name) => `;if (typeof ${name} === 'function' && ${name}.prototype) $classes.${name} = ${name};`)
    .join('');
