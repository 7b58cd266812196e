import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

/** What `serve`, `report` and `judge serve` print once they listen. */
const SERVING = /(http:\/\/127\.0\.0\.1:\d+\S*)\. Ctrl-C stops\./;

/** To the whole process group, as a terminal sends it. */
function signalAll({ pid, exitCode, signalCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, signal);
}

/** A reader's shell. `cd` and `export` last, and a command that serves goes on as if in a second window. */
export class Terminal {
  #variables: NodeJS.ProcessEnv;
  readonly #started: { child: ChildProcess; closed: Promise<unknown> }[] = [];

  constructor(folder: string, variables: NodeJS.ProcessEnv) {
    this.#variables = { ...variables, PWD: folder };
  }

  /** Returns all that the command printed, once it has ended well or its server has answered. */
  async run(command: string): Promise<string> {
    const script = `exec 2>&1\n${command}\n(($? == 0)) && env -0 >&3`;
    const child = spawn('bash', ['-euo', 'pipefail', '-c', script], {
      cwd: this.#variables.PWD,
      env: this.#variables,
      stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
      detached: true,
    });
    const closed = once(child, 'close');
    this.#started.push({ child, closed });
    const [, output, , state] = child.stdio;
    const variables = state instanceof Readable ? text(state) : '';
    let printed = '';
    const serving = new Promise<string>((resolve) => {
      output?.setEncoding('utf8').on('data', (piece) => {
        printed += piece;
        const url = SERVING.exec(printed)?.[1];
        if (url) resolve(url);
      });
    });

    const url = await Promise.race([serving, closed.then(() => undefined)]);
    if (url) {
      const { status } = await fetch(url, { headers: { connection: 'close' } });
      if (status >= 500) throw new Error(`${command}\nanswered ${status} at ${url}:\n${printed}`);
      return printed;
    }
    if (child.exitCode !== 0)
      throw new Error(`${command}\nexited with ${child.exitCode ?? child.signalCode}:\n${printed}`);
    const pairs = [...(await variables).matchAll(/([^=\0]+)=([^\0]*)/g)].map(([, name, value]) => [name, value]);
    this.#variables = Object.fromEntries(pairs);
    return printed;
  }

  /** Stops what still runs with Ctrl-C, and waits for it. */
  async close(): Promise<void> {
    for (const { child } of this.#started) signalAll(child, 'SIGINT');
    await Promise.all(this.#started.map(({ closed }) => closed));
  }
}
