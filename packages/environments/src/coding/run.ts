/** Every test runs in a sandbox of its own, made from files alone: nothing else that the agent did reaches it. */

import { type ExecResult, OutageError, tryParseJson } from '@temperkit/core';
import { createSandbox, type SandboxSettings } from '@temperkit/sandbox';
import type { z } from 'zod';
import { type CallContext, whyNoAnswer } from './challenge.ts';
import { type Files, overlaid } from './files.ts';

interface RunOptions extends CallContext {
  stdin?: string;
  timeoutMs?: number;
  /** Wraps the command, without the start and end of its sandbox. */
  around?: (work: () => Promise<ExecResult>) => Promise<ExecResult>;
}

export interface Runner {
  command(files: Files, command: string, options: RunOptions): Promise<ExecResult>;
  /** Runs the body of an async function in `node`. `answer` is what it returned or passed to `give`, if that fits the schema. */
  script<Schema extends z.ZodType>(
    files: Files,
    body: string,
    schema: Schema,
    options: RunOptions,
  ): Promise<ExecResult & { answer?: z.output<Schema> }>;
}

const SCRIPT = '.temperkit-run.cjs';
const MARK = '\n#answer ';
const OUTPUT_BYTES = 16 * 2 ** 20;
/** Room for the tests' own files, beside a workspace that fills its disk. */
const SPARE_BYTES = 16 * 2 ** 20;
const PROOF_TIMEOUT_MS = 30_000;

// The mark is no secret. Code that prints it can only state its own results, which it is free to choose anyway.
const scriptOf = (body: string): string => `
for (const name of ['log', 'info', 'debug', 'warn', 'error']) console[name] = () => {};
const describe = (error) => (error instanceof Error ? error.name + ': ' + error.message : String(error));
const give = (answer, then) => process.stdout.write(${JSON.stringify(MARK)} + JSON.stringify(answer) + '\\n', then);
(async () => {\n${body}\n})().then(
  (answer) => give(answer, () => process.exit(0)),
  (error) => process.stderr.write(describe(error), () => process.exit(1)),
);`;

/** A value as a JavaScript expression. Unlike an object literal, it keeps a key named `__proto__`. */
export const literal = (value: unknown): string => `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;

function answerIn(stdout: string): unknown {
  const start = stdout.lastIndexOf(MARK);
  return start < 0 ? undefined : tryParseJson(stdout.slice(start + MARK.length).split('\n', 1)[0] ?? '');
}

export function createRunner(choice: SandboxSettings, timeoutMs: number): Runner {
  const diskBytes = choice.limits?.diskBytes && choice.limits.diskBytes + SPARE_BYTES;
  const limits = { ...choice.limits, timeoutMs, diskBytes, outputBytes: OUTPUT_BYTES };
  const command: Runner['command'] = async (files, line, { around = (work) => work(), onMissing, ...options }) => {
    const { stdin, timeoutMs, signal } = options;
    signal?.throwIfAborted();
    const sandbox = await createSandbox({ ...choice, limits, files });
    try {
      const result = await around(() => sandbox.exec(line, { stdin, timeoutMs, signal }));
      if (result.missing) onMissing?.(result.missing);
      return result;
    } finally {
      await sandbox.close();
    }
  };
  const runScript = (files: Files, body: string, options: RunOptions) =>
    command(overlaid(files, { [SCRIPT]: scriptOf(body) }), `node ${SCRIPT}`, options);

  /** A sandbox whose `node` is missing or broken would otherwise give every attempt 0. */
  let isProven = false;
  async function proveNode({ signal }: CallContext): Promise<void> {
    const result = await runScript({}, 'return 0;', { signal, timeoutMs: PROOF_TIMEOUT_MS });
    if (answerIn(result.stdout) !== 0) throw new OutageError(`The sandbox cannot run node. ${whyNoAnswer(result)}`);
  }

  return {
    command,
    async script(files, body, schema, options) {
      const result = await runScript(files, body, options);
      const answer = result.exitCode === 0 ? schema.safeParse(answerIn(result.stdout)).data : undefined;
      if (answer === undefined && !isProven) await proveNode(options);
      isProven = true;
      return { ...result, answer };
    },
  };
}
