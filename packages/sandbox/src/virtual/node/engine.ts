/** Starts QuickJS machines, and keeps what they can share for the life of the worker: compiled code, never state. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type JSValueHandle, MAX_STACK_SIZE, QuickJS, type QuickJSOptions } from 'quickjs-wasi';
import { MIB } from '../../settings.ts';
import type { Library } from '../guest/host.ts';
import { withMemoryCap } from './memory-cap.ts';

// Node has it, but TypeScript declares it only with the DOM.
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const { resolve } = createRequire(import.meta.url);
const besideBuffer = (name: string) => createRequire(resolve('buffer/')).resolve(name);

/** The only files of the host that a guest can load. */
const LIBRARIES: Record<Library, () => string> = {
  runtime: () => resolve('./guest.cjs'),
  buffer: () => resolve('buffer/'),
  'base64-js': () => besideBuffer('base64-js'),
  ieee754: () => besideBuffer('ieee754'),
  events: () => resolve('events/'),
  path: () => resolve('path-browserify'),
  inspect: () => resolve('node-inspect-extracted'),
};

const modules = new Map<string, object>();
const bytecodes = new Map<string, Uint8Array>();

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

const asset = (name: string) => readFileSync(resolve(`quickjs-wasi/${name}`));

export function startMachine(memoryBytes: number, options: Omit<QuickJSOptions, 'wasm'>): Promise<QuickJS> {
  const compile = () => new WebAssembly.Module(withMemoryCap(asset('quickjs.wasm'), memoryBytes));
  return QuickJS.create({
    ...options,
    wasm: cached(modules, `${memoryBytes}`, compile),
    extensions: ['encoding', 'structured-clone'].map((name) => ({
      name,
      wasm: cached(modules, name, () => new WebAssembly.Module(asset(`${name}.so`))),
    })),
    // A little below the cap, so that running out is an error that no script can catch.
    memoryLimit: Math.floor(Math.min(memoryBytes, 2 ** 31) * 0.9) - 2 * MIB,
    maxStackSize: MAX_STACK_SIZE,
    timezoneOffset: 0,
  });
}

/** A library as a function of `exports`, `require` and `module`. */
export function loadLibrary(vm: QuickJS, name: string): JSValueHandle {
  if (!Object.hasOwn(LIBRARIES, name)) throw new Error(`Cannot find module '${name}'`);
  const compile = () => {
    const source = readFileSync(LIBRARIES[name as Library](), 'utf8');
    return vm.compile(`(function (exports, require, module, URL) {${source}\n})`, `node:${name}`);
  };
  return vm.evalBytecode(cached(bytecodes, name, compile));
}
