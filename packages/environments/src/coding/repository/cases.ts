import type { ExecResult } from '@temperkit/core';
import { z } from 'zod';
import { type CallContext, clipped, failed, type Outcome, outcomeOf, whyNoAnswer } from '../challenge.ts';
import { comparisonFor, isCloseTo, PLAIN_JSON } from '../close-to.ts';
import { type Files, filesSchema, overlaid } from '../files.ts';
import { literal, type Runner } from '../run.ts';

const TOLERANCE = 1e-9;
const code = z.string().trim().min(1);

const codeCase = z.union([z.strictObject({ code, expected: z.json() }), z.strictObject({ code, throws: z.string() })]);
const command = {
  command: code,
  stdin: z.string().optional(),
  /** Written over the workspace for this case alone. */
  files: filesSchema.optional(),
};
// An exit code alone is not offered: any code that the command loads can exit with 0.
const commandCase = z.union([
  z.strictObject({ ...command, stdout: z.string().refine((text) => text.trim() !== '', 'must not be empty') }),
  z.strictObject({ ...command, includes: code }),
]);

export const casesSchema = z.array(
  z.union([codeCase, commandCase], {
    error: 'a test is { code } with expected or throws, or { command, stdin?, files? } with stdout or includes',
  }),
);

/** `code` is JavaScript whose last expression is the result. A `command` must exit with 0, and print what is expected. */
export type TestCase = z.output<typeof casesSchema>[number];
type CodeCase = z.output<typeof codeCase>;
type CommandCase = z.output<typeof commandCase>;

/** Whether a test's verdict is reached in the sandbox, by a program that may load the agent's code. */
export function isSuite(test: TestCase, readOnly: readonly string[]): boolean {
  if (!('command' in test)) return false;
  const programs = [...Object.keys(test.files ?? {}), ...readOnly.filter((path) => test.command.includes(path))];
  return (
    programs.some((path) => !/\.(?:txt|csv|tsv|json|jsonl|in|md)$/.test(path)) ||
    /--test\b|\b(?:pytest|unittest|(?:npm|make)(?: run)? test)\b|\bassert\b/.test(`${test.command} ${test.stdin}`)
  );
}

const resultsSchema = z.array(z.object({ value: z.unknown().optional(), error: z.string().optional() }));

/** The expected values stay on the host. */
const evaluator = (codes: readonly string[]): string => `${PLAIN_JSON}
const results = [];
for (const code of ${literal(codes)}) {
  try {
    results.push({ value: plain(await new Function('require', 'return eval(arguments[1])')(require, code)) });
  } catch (error) {
    results.push({ error: describe(error) });
  }
}
return results;`;

function shown(value: unknown): string {
  try {
    return clipped(JSON.stringify(value) ?? 'undefined', 120);
  } catch {
    return 'a value nested too deeply';
  }
}

function faultOf(test: CodeCase, { value, error }: z.output<typeof resultsSchema>[number]): string[] {
  const isRight =
    'throws' in test ? error?.includes(test.throws) : error === undefined && isCloseTo(value, test.expected, TOLERANCE);
  const got = error === undefined ? `gave ${shown(value)}` : `threw ${clipped(error, 120)}`;
  const wanted = 'throws' in test ? `an error with ${shown(test.throws)}` : shown(test.expected);
  return isRight ? [] : [`Expected ${wanted}, but it ${got}: ${test.code}`];
}

const withoutLineEnds = (text: string): string => text.replaceAll('\r\n', '\n').trimEnd();

function commandFaultOf(test: CommandCase, { exitCode, stdout, stderr }: ExecResult): string[] {
  if (exitCode !== 0) return [`${test.command}: exit code ${exitCode}. ${stderr || stdout}`];
  const [isRight, wanted] =
    'stdout' in test
      ? [withoutLineEnds(stdout) === withoutLineEnds(test.stdout), shown(test.stdout)]
      : [(stdout + stderr).includes(test.includes), `output with ${shown(test.includes)}`];
  return isRight ? [] : [`${test.command}: expected ${wanted}, but it printed ${shown(stdout)}`];
}

export async function runCases(
  runner: Runner,
  cases: readonly TestCase[],
  files: Files,
  context: CallContext,
): Promise<Outcome> {
  const failures: string[] = [];
  const coded = cases.filter((test) => 'code' in test);
  if (coded.length > 0) {
    const script = evaluator(coded.map(({ code }) => code));
    const { answer, ...result } = await runner.script(files, script, resultsSchema.length(coded.length), context);
    if (!answer) return failed(whyNoAnswer(result));
    failures.push(...coded.flatMap((test, index) => faultOf(test, answer[index] ?? {})));
  }
  for (const test of cases.filter((test) => 'command' in test)) {
    const result = await runner.command(overlaid(files, test.files), test.command, { stdin: test.stdin, ...context });
    // The other commands would probably each wait as long.
    if (result.timedOut) return failed(`${test.command}: ${whyNoAnswer(result)}`);
    failures.push(...commandFaultOf(test, result));
  }
  return outcomeOf(cases.length, failures);
}

/** Runs the code cases of tests.json for the agent. It plays no part in grading. */
export const TEST_FILE = `${comparisonFor(TOLERANCE)}
(async () => {
  const tests = require('./tests.json').filter((test) => test.code);
  let failures = 0;
  for (const { code, expected, throws } of tests) {
    let value, error;
    try {
      value = plain(await new Function('require', 'return eval(arguments[1])')(require, code));
    } catch (thrown) {
      error = String(thrown);
    }
    if (throws === undefined ? error === undefined && agree(value, expected) : error?.includes(throws)) continue;
    failures++;
    console.log('FAILED ' + code + '\\n  expected ' + (throws ?? JSON.stringify(expected)) + '\\n  got ' + (error ?? JSON.stringify(value)));
  }
  console.log(failures + ' of ' + tests.length + ' tests failed.');
  process.exitCode = failures > 0 ? 1 : 0;
})();
`;
