/** Tells the host when a script reaches for what Node has and this runtime lacks, so that its result is not taken for Node's. */
import type { Host } from './host.ts';

/** QuickJS has these, but knows no locale. */
const LOCALE_METHODS: [object, string[]][] = [
  [String.prototype, ['localeCompare', 'toLocaleLowerCase', 'toLocaleUpperCase']],
  [Number.prototype, ['toLocaleString']],
  [BigInt.prototype, ['toLocaleString']],
  [Date.prototype, ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']],
];

export function createMissingWatch(host: Host) {
  let isQuiet = false;
  const note = (name: string): undefined => void (isQuiet || host.missing(name));
  const watched = new Set<unknown>();

  for (const [prototype, names] of LOCALE_METHODS) {
    for (const name of names) {
      const method = Reflect.get(prototype, name);
      function noted(this: unknown, ...args: unknown[]): unknown {
        note(name);
        return Reflect.apply(method, this, args);
      }
      Object.defineProperty(prototype, name, { value: noted, writable: true, configurable: true });
    }
  }

  return {
    /** Watches the members that Node's own `name` has and `object` lacks. They stay undefined. */
    members<T>(name: string, object: T): T {
      if (watched.has(object)) return object;
      watched.add(object);
      for (const key of host.membersInNode(name)) {
        if (key in Object(object)) continue;
        Object.defineProperty(object, key, {
          configurable: true,
          get: () => note(name === 'globalThis' ? key : `${name}.${key}`),
          set(value) {
            Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
          },
        });
      }
      return object;
    },
    /** For this runtime's own libraries, which look for features and do without them. */
    quietly<T>(work: () => T): T {
      const before = isQuiet;
      isQuiet = true;
      try {
        return work();
      } finally {
        isQuiet = before;
      }
    },
  };
}
