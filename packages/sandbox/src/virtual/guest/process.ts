import { Emitter } from './emitter.ts';
import type { Host, Program } from './host.ts';

const EXEC_PATH = '/usr/bin/node';

class Stdin extends Emitter {
  readonly fd = 0;
  #encoding?: BufferEncoding;
  #flowing = false;
  #taken = false;

  constructor(readonly bytes: () => Uint8Array) {
    super();
  }

  setEncoding(encoding: BufferEncoding): this {
    this.#encoding = encoding;
    return this;
  }

  read(): string | Buffer | null {
    const data = this.#taken ? undefined : Buffer.from(this.bytes());
    this.#taken = true;
    if (!data?.length) return null;
    return this.#encoding ? data.toString(this.#encoding) : data;
  }

  override on(event: string, listener: (...args: unknown[]) => void): this {
    super.on(event, listener);
    return event === 'data' || event === 'readable' ? this.resume() : this;
  }

  resume(): this {
    if (this.#flowing) return this;
    this.#flowing = true;
    setImmediate(() => {
      const chunk = this.emit('readable') ? null : this.read();
      if (chunk !== null) this.emit('data', chunk);
      this.emit('end');
      this.emit('close');
    });
    return this;
  }

  pause(): this {
    return this;
  }

  async *[Symbol.asyncIterator]() {
    const chunk = this.read();
    if (chunk !== null) yield chunk;
  }
}

function outputStream(host: Host, name: 'stdout' | 'stderr') {
  return Object.assign(new Emitter(), {
    fd: name === 'stdout' ? 1 : 2,
    write(data: unknown, ...rest: unknown[]): boolean {
      if (typeof data !== 'string' && !(data instanceof Uint8Array)) {
        throw new TypeError('The "chunk" argument must be of type string or an instance of Buffer or Uint8Array.');
      }
      host.print(name, data);
      const done = rest.at(-1);
      if (typeof done === 'function') queueMicrotask(() => done());
      return true;
    },
  });
}

export function createProcess(host: Host, program: Program) {
  let { cwd } = program;
  let exiting = false;
  const nanoseconds = () => Math.round(host.now() * 1e6);
  const hrtime = ([seconds, rest]: [number, number] = [0, 0]) => {
    const elapsed = nanoseconds() - seconds * 1e9 - rest;
    return [Math.floor(elapsed / 1e9), elapsed % 1e9];
  };

  const process = Object.assign(new Emitter(), {
    argv: [EXEC_PATH, ...program.argv],
    execPath: EXEC_PATH,
    env: program.env,
    pid: 2,
    platform: 'linux',
    arch: 'wasm32',
    version: 'v20.0.0',
    versions: { node: '20.0.0' },
    exitCode: undefined as number | undefined,
    stdin: new Stdin(host.stdin),
    stdout: outputStream(host, 'stdout'),
    stderr: outputStream(host, 'stderr'),
    hrtime: Object.assign(hrtime, { bigint: () => BigInt(nanoseconds()) }),
    uptime: () => host.now() / 1000,
    cwd: () => cwd,
    chdir(path: string) {
      const target = host.realPath(path.startsWith('/') ? path : `${cwd}/${path}`);
      host.list(target);
      cwd = target;
    },
    nextTick: (callback: (...args: unknown[]) => void, ...args: unknown[]) => queueMicrotask(() => callback(...args)),
    emitWarning: (warning: unknown) => host.print('stderr', `Warning: ${warning}\n`),
    exit(code?: number): never {
      process.exitCode = code ?? process.exitCode;
      if (!exiting) {
        exiting = true;
        process.emit('exit', process.exitCode ?? 0);
      }
      host.exit(Number(process.exitCode ?? 0));
      // No `catch` may run after an exit. The host interrupts this loop, which nothing can catch.
      for (;;);
    },
  });
  return process;
}

export type GuestProcess = ReturnType<typeof createProcess>;
