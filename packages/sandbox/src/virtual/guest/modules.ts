import type { Builtins } from './builtins.ts';
import type { Format, Host } from './host.ts';

interface Module {
  id: string;
  filename: string;
  exports: unknown;
  loaded: boolean;
}

/** Where generated ES modules find the loader. */
const BRIDGE = 'temperkit.modules';
const bridge = `globalThis[Symbol.for('${BRIDGE}')]`;

const folderOf = (path: string) => path.slice(0, path.lastIndexOf('/')) || '/';
const quote = JSON.stringify;

/** CommonJS and ES modules, each able to load the other. An id is a real path, or `node:` and a name. */
export function createModules(host: Host, ownBuiltins: Builtins) {
  const cache: Record<string, Module> = Object.create(null);
  const namespaces = new Map<string, unknown>();
  const builtins: Builtins = {
    ...ownBuiltins,
    module: () => ({ createRequire: (url: string) => requireFrom(`${url}`.replace(/^file:\/\//, '')) }),
  };
  let main: Module | undefined;

  const builtinOf = (name: string) => {
    const key = [name, name.replace(/^node:/, '')].find((candidate) => Object.hasOwn(builtins, candidate));
    return key === undefined ? undefined : builtins[key];
  };

  function locate(specifier: string, from: string): string {
    if (builtinOf(specifier)) return specifier.replace(/^(node:)?/, 'node:');
    return host.resolve(specifier, folderOf(from));
  }

  const compile = (source: string, id: string) =>
    host.evaluate(`(function (exports, require, module, __filename, __dirname) {${source}\n})`, id) as () => void;

  function detectFormat(source: string, id: string): Format {
    try {
      if (/\b(import|export|await)\b/.test(source)) compile(source, id);
      return 'commonjs';
    } catch {
      return 'module';
    }
  }

  const formatOf = (id: string, source: string) => host.format(id) ?? detectFormat(source, id);

  function withMeta(source: string, id: string): string {
    const meta = { url: `file://${encodeURI(id)}`, filename: id, dirname: folderOf(id) };
    return source.includes('import.meta') ? `Object.assign(import.meta, ${quote(meta)});${source}` : source;
  }

  /** QuickJS evaluates a module at once, unless it has to wait. */
  function requireEsModule(id: string): unknown {
    const source = `import * as all from ${quote(id)}; ${bridge}.namespaces.set(${quote(id)}, all);`;
    if (!namespaces.has(id)) void host.evaluateModule(source, `${id}#require`);
    if (!namespaces.has(id)) throw new Error(`require() cannot load ${id}: it threw, or it uses top-level await.`);
    return namespaces.get(id);
  }

  function load(id: string, isMain = false): unknown {
    const builtin = builtinOf(id);
    if (builtin) return builtin();
    if (cache[id]) return cache[id].exports;
    const source = host.source(id);
    const format = formatOf(id, source);
    if (format === 'module') return requireEsModule(id);
    const module: Module = { id, filename: id, exports: {}, loaded: false };
    if (isMain) main = module;
    cache[id] = module;
    try {
      if (format === 'json') module.exports = JSON.parse(source);
      else
        Reflect.apply(compile(source, id), module.exports, [module.exports, requireFrom(id), module, id, folderOf(id)]);
    } catch (error) {
      delete cache[id];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  function requireFrom(from: string): (specifier: string) => unknown {
    const resolve = (specifier: string) => locate(specifier, from);
    return Object.assign((specifier: string) => load(resolve(specifier)), { resolve, cache, main });
  }

  /** What QuickJS compiles for an `import`: the file itself, or a module that passes on what `require` gives. */
  function moduleSource(id: string): string {
    const source = builtinOf(id) ? undefined : host.source(id);
    if (source !== undefined && formatOf(id, source) === 'module') return withMeta(source, id);
    const names = Object.keys(Object(load(id))).filter((name) => name !== 'default' && /^[a-z_$][\w$]*$/i.test(name));
    const exported = names.map((name, i) => `const v${i} = all.${name}; export { v${i} as ${name} };`);
    return `const all = ${bridge}.load(${quote(id)}); export default all; ${exported.join(' ')}`;
  }

  Object.defineProperty(globalThis, Symbol.for(BRIDGE), { value: { load, namespaces } });

  return {
    locate,
    moduleSource,
    /** An ES module gives a promise of its end. */
    runFile(path: string): Promise<unknown> | undefined {
      const id = host.resolve(path, '/');
      const source = host.source(id);
      if (formatOf(id, source) === 'module') return host.evaluateModule(withMeta(source, id), id);
      load(id, true);
      return undefined;
    },
    /** Code from `-e` or standard input, which sees `require` and the built-in modules as globals. */
    runSource(source: string, id: string): { value?: unknown; ending?: Promise<unknown> } {
      if (detectFormat(source, id) === 'module') return { ending: host.evaluateModule(withMeta(source, id), id) };
      for (const name of ['assert', 'fs', 'os', 'path', 'util']) {
        const set = (value: unknown) => Object.defineProperty(globalThis, name, { value, writable: true });
        Object.defineProperty(globalThis, name, { get: builtinOf(name), set, configurable: true });
      }
      const module = { exports: {} };
      Object.assign(globalThis, { require: requireFrom(id), module, exports: module.exports, __dirname: '.' });
      return { value: host.evaluate(source, id) };
    },
    check(source: string, id: string): void {
      if (formatOf(id, source) === 'module') host.checkModule(source, id);
      else compile(source, id);
    },
  };
}
