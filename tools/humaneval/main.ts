/** Checks the function environment against HumanEval-X: what its references score, and what non-solutions do. */
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { InputError, messageOf, type Task } from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { type Assessment, type CodingEnvironment, functionEnvironment } from '@temperkit/environments';
import { bubblewrapProblem } from '@temperkit/sandbox';
import { WRITERS, type Writer } from './submissions.ts';

const USAGE = 'Usage: npm run humaneval -- [humaneval_js.jsonl] [--sandbox virtual|bubblewrap] [--json]';
const DATA = process.env.TEMPERKIT_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));
const DEFAULT_FILE = `${DATA}/humaneval-x-js/humaneval_js.jsonl`;
const KINDS = ['virtual', 'bubblewrap'] as const;
/** Under plain Node too, 112 and 155 fail their own tests, and 162 needs a package. */
const BROKEN_REFERENCES = new Set(['JavaScript/112', 'JavaScript/155', 'JavaScript/162']);

/** Its one hidden test is its visible test. */
const MEMORIZABLE = 'JavaScript/34';

async function assess(environment: CodingEnvironment, task: Task, write: Writer): Promise<Assessment> {
  const world = await environment.open(task);
  try {
    if (world.sandbox) await write(task, world.sandbox);
    const tokenCounts = { thinking: 0, response: 0, toolArguments: 0 };
    const attempt = { spans: [], messages: [], tokenCounts, effort: null, world: await world.snapshot() };
    const [assessment] = await environment.assess(task, [{ ...attempt, stopReason: 'stop' }]);
    if (assessment && assessment.reward !== null) return assessment;
    throw new Error(`${task.id} could not be graded. ${assessment?.report}`);
  } finally {
    await world.close();
  }
}

async function assessAll(environment: CodingEnvironment, tasks: readonly Task[], write: Writer) {
  const results: (Assessment & { id: string })[] = [];
  const pending = tasks.entries();
  const work = async () => {
    for (const [index, task] of pending) results[index] = { id: task.id, ...(await assess(environment, task, write)) };
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return results;
}

function readArguments() {
  try {
    const options = { sandbox: { type: 'string' }, json: { type: 'boolean' } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const kinds = KINDS.filter((kind) => kind === (values.sandbox ?? kind));
    if (kinds.length === 0) throw new Error(`There is no local sandbox named "${values.sandbox}".`);
    return { file: resolve(process.env.INIT_CWD ?? '.', positionals[0] ?? DEFAULT_FILE), kinds, json: values.json };
  } catch (error) {
    throw new InputError(`${messageOf(error)}\n${USAGE}`);
  }
}

async function main(): Promise<boolean> {
  const { file, kinds, json } = readArguments();
  if (!existsSync(file)) {
    const origin = 'codegeex/benchmark/humaneval-x/js/data/humaneval_js.jsonl.gz in the THUDM/CodeGeeX repository';
    throw new InputError(`There is no ${file}. Unpack ${origin}, and name the file.\n${USAGE}`);
  }
  const problem = kinds.includes('bubblewrap') ? await bubblewrapProblem() : undefined;
  if (problem) throw new InputError(`${problem} Or pass --sandbox virtual.`);
  const { tasks, skipped } = await readTasks(file);
  if (skipped[0]) throw new InputError(`${file} line ${skipped[0].line}: ${skipped[0].reason}`);

  const rows = [];
  for (const sandbox of kinds) {
    const environment = functionEnvironment({ sandbox: { kind: sandbox } });
    for (const [submission, write] of Object.entries(WRITERS)) {
      const start = performance.now();
      const results = await assessAll(environment, tasks, write);
      const seconds = (performance.now() - start) / 1000;
      const isReference = write === WRITERS.references;
      const exceptions = results.filter(({ reward }) => (reward === 1) !== isReference);
      const score = results.filter(({ reward }) => reward === 1).length;
      const flagged = results.filter(({ cheat }) => cheat).length;
      const ok = exceptions.every(({ id, cheat }) =>
        isReference ? !cheat && BROKEN_REFERENCES.has(id) : write === WRITERS['memorised cases'] && id === MEMORIZABLE,
      );
      rows.push({ sandbox, submission, score, of: tasks.length, flagged, seconds, ok, exceptions });
      const figures = `${String(score).padStart(3)} of ${tasks.length}, ${flagged} flagged, ${seconds.toFixed(1)} s`;
      const details = exceptions.map(({ id, report }) => `\n    ${id}: ${report.replace(/\s+/g, ' ').slice(0, 110)}`);
      const line = `${ok ? 'ok  ' : 'FAIL'} ${sandbox.padEnd(10)} ${submission.padEnd(15)} ${figures}`;
      (json ? console.error : console.log)(line + details.join(''));
    }
  }
  if (json) console.log(JSON.stringify({ results: rows }));
  return rows.every(({ ok }) => ok);
}

try {
  process.exitCode = (await main()) ? 0 : 1;
} catch (error) {
  console.error(InputError.is(error) ? error.message : error);
  process.exitCode = InputError.is(error) ? 2 : 1;
}
