/** The `node` command: one fresh QuickJS machine, whose only way out is the calls of `Host`. */
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { codeOf, messageOf } from '@temperkit/core';
import { EvalFlags, JSException, type JSValueHandle, type QuickJS } from 'quickjs-wasi';
import type { FileSystem } from '../file-system.ts';
import type { Host, Program } from '../guest/host.ts';
import type { Control } from '../protocol.ts';
import { parseArguments } from './arguments.ts';
import { loadLibrary, startMachine } from './engine.ts';
import { fileCalls } from './file-calls.ts';
import { membersInNode, missingByOutput } from './real-node.ts';
import { declaredFormat, resolveModule, sourceOf } from './resolve.ts';

export interface NodeRequest {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: Uint8Array;
  files: FileSystem;
  control: Control;
  memoryBytes: number;
  outputBytes: number;
}

export interface NodeResult {
  stdout: Buffer;
  stderr: string;
  exitCode: number;
  outOfMemory: boolean;
  missing?: string;
}

type Calls = Record<keyof Host, (...args: JSValueHandle[]) => unknown>;

const KILLED = 137;
const BAD_OPTION = 9;
/** With no room left for an error, QuickJS throws null. */
const OUT_OF_MEMORY = /out of memory|malloc failed|^<?null>?$/;

class Process {
  readonly #request: NodeRequest;
  /** Latin-1, a byte to a character: millions of small buffers would cost far more than their contents. */
  readonly #output = { stdout: '', stderr: '' };
  readonly #rejections = new Map<number, { promise: JSValueHandle; reason: JSValueHandle }>();
  #exitCode?: number;
  #missing?: string;
  #runtime?: JSValueHandle;

  constructor(request: NodeRequest) {
    this.#request = request;
  }

  async run(program: Program): Promise<NodeResult> {
    const vm: QuickJS = await startMachine(this.#request.memoryBytes, {
      interruptHandler: () => this.#hasEnded(),
      onUnhandledRejection: (promise, reason, isHandled) => {
        if (isHandled) return this.#takeRejection(promise.identity)?.dispose();
        this.#rejections.set(promise.identity, { promise: promise.dup(), reason: reason.dup() });
      },
      moduleLoader: {
        normalize: (from, specifier) => this.#ask(vm, 'locate', specifier, from).toString(),
        load: (id) => this.#ask(vm, 'moduleSource', id).toString(),
      },
    });
    let outOfMemory = false;
    try {
      this.#drive(vm, program);
    } catch (error) {
      // Only what the guest cannot catch comes this far.
      outOfMemory = !this.#hasEnded() && OUT_OF_MEMORY.test(messageOf(error));
      if (!this.#hasEnded() && !outOfMemory) this.#write('stderr', `${messageOf(error)}\n`);
    }
    vm.dispose();
    const stdout = Buffer.from(this.#output.stdout, 'latin1');
    const stderr = Buffer.from(this.#output.stderr, 'latin1').toString();
    const missing = this.#missing ?? missingByOutput(this.#output.stdout + stderr);
    return { stdout, stderr, exitCode: this.#exitCode ?? KILLED, outOfMemory, missing };
  }

  /** The event loop. */
  #drive(vm: QuickJS, program: Program): void {
    const module = vm.newObject();
    vm.callFunction(loadLibrary(vm, 'runtime'), vm.undefined, vm.newObject(), vm.undefined, module);
    const boot = module.getProp('exports').getProp('boot');
    this.#runtime = vm.callFunction(boot, vm.undefined, this.#host(vm), vm.newString(JSON.stringify(program)));
    for (let step = 'main'; !this.#hasEnded(); step = 'turn') {
      const waitMs = this.#ask(vm, step).consume((handle) => handle.toNumber());
      this.#runMicrotasks(vm);
      if (waitMs > 0) this.#request.control.sleep(waitMs);
    }
  }

  #runMicrotasks(vm: QuickJS): void {
    const report = (error: JSValueHandle, event: string) => this.#ask(vm, 'uncaught', error, event).dispose();
    while (!this.#hasEnded()) {
      try {
        vm.executePendingJobs();
      } catch (error) {
        if (!(error instanceof JSException) || error.name === 'InternalError') throw error;
        report(error.handle, 'uncaughtException');
        continue;
      }
      const [first] = this.#rejections.keys();
      if (first === undefined) return;
      this.#takeRejection(first)?.consume((reason) => report(reason, 'unhandledRejection'));
    }
  }

  #takeRejection(identity: number): JSValueHandle | undefined {
    const rejection = this.#rejections.get(identity);
    this.#rejections.delete(identity);
    rejection?.promise.dispose();
    return rejection?.reason;
  }

  #ask(vm: QuickJS, method: string, ...args: (string | JSValueHandle)[]): JSValueHandle {
    const handles = args.map((arg) => (typeof arg === 'string' ? vm.newString(arg) : arg));
    return (this.#runtime ?? vm.undefined)
      .getProp(method)
      .consume((fn) => vm.callFunction(fn, vm.undefined, ...handles));
  }

  #host(vm: QuickJS): JSValueHandle {
    const { files, stdin } = this.#request;
    const start = performance.now();
    const calls: Calls = {
      ...fileCalls(files),
      print: (stream, data) =>
        this.#write(`${stream}` === 'stderr' ? 'stderr' : 'stdout', data.isString ? `${data}` : data.toUint8Array()),
      stdin: () => stdin,
      now: () => performance.now() - start,
      exit: (code) => {
        this.#exitCode = code.toNumber() & 0xff;
      },
      missing: (name) => {
        this.#missing ??= `${name}`;
      },
      membersInNode: (name) => membersInNode(`${name}`),
      library: (name) => loadLibrary(vm, `${name}`),
      resolve: (specifier, folder) => {
        if (isBuiltin(`${specifier}`)) this.#missing ??= `${specifier}`;
        return resolveModule(files, `${specifier}`, posix.resolve('/', `${folder}`));
      },
      source: (path) => sourceOf(files, `${path}`),
      format: (path) => declaredFormat(files, `${path}`),
      evaluate: (source, name) => vm.evalCode(`${source}`, `${name}`),
      evaluateModule: (source, name) => vm.evalCode(`${source}`, `${name}`, EvalFlags.TYPE_MODULE),
      checkModule: (source, name) => void vm.compile(`${source}`, `${name}`, EvalFlags.TYPE_MODULE),
    };
    const host = vm.newObject();
    // The machine takes a reference of its own to a result, but only once the call has returned.
    let previous: JSValueHandle | undefined;
    for (const [name, call] of Object.entries(calls)) {
      const guarded = (...args: JSValueHandle[]) => {
        if (this.#hasEnded()) throw guestError(vm, new Error('The process has ended.'));
        try {
          const result = call(...args);
          previous?.dispose();
          previous = toHandle(vm, result);
          return previous;
        } catch (error) {
          throw error instanceof JSException ? error : guestError(vm, error);
        }
      };
      host.setProp(name, vm.newFunction(name, guarded));
    }
    return host;
  }

  #write(stream: 'stdout' | 'stderr', data: string | Uint8Array): void {
    const room = this.#request.outputBytes - this.#output[stream].length;
    const bytes = Buffer.from(data);
    this.#output[stream] += bytes.toString('latin1', 0, room);
    if (bytes.length > room) this.#exitCode = KILLED;
  }

  #hasEnded(): boolean {
    return this.#request.control.checkpoint() || this.#exitCode !== undefined;
  }
}

function toHandle(vm: QuickJS, value: unknown): JSValueHandle {
  if (value instanceof Uint8Array) return vm.newUint8Array(value);
  return value instanceof Object && 'ptr' in value ? (value as JSValueHandle) : vm.hostToHandle(value);
}

/** Made afresh, so that the host's stack and paths stay on this side. */
function guestError(vm: QuickJS, error: unknown): JSException {
  const handle = vm.newError(messageOf(error));
  const code = codeOf(error);
  if (code) vm.newString(code).consume((text) => handle.setProp('code', text));
  return new JSException(handle);
}

export async function runNode(request: NodeRequest): Promise<NodeResult> {
  const { args, cwd, env, files } = request;
  const invocation = parseArguments(args, cwd, files);
  if (typeof invocation !== 'string') return new Process(request).run({ ...invocation, cwd, env });
  return { stdout: Buffer.alloc(0), stderr: `node: ${invocation}\n`, exitCode: BAD_OPTION, outOfMemory: false };
}
