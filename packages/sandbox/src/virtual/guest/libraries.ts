import type { Host, Library } from './host.ts';

export interface Libraries {
  buffer: typeof import('node:buffer');
  events: typeof import('node:events');
  path: typeof import('node:path');
  inspect: Pick<typeof import('node:util'), 'inspect' | 'format'>;
}

export type Load = <Name extends keyof Libraries>(name: Name) => Libraries[Name];

export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** `inspect` asks whether values are URLs, and QuickJS has none. */
class NoUrl {}

/** Loads the ports of Node's own modules, each on first use: most scripts need none. */
export function createLoader(host: Host): Load {
  // `inspect` takes stock of this at its start.
  Object.assign(globalThis, { Atomics: {} });
  const loaded = new Map<Library, { exports: unknown }>();
  const load = (name: Library): unknown => {
    const module = loaded.get(name) ?? { exports: {} };
    if (!loaded.has(name)) host.library(name).call(module.exports, module.exports, load, module, NoUrl);
    loaded.set(name, module);
    return module.exports;
  };
  return load as Load;
}
