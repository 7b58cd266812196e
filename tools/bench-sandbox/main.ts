/** Measures the local sandboxes against their targets, and exits with 1 if one is missed. `--json` prints the rows. */
import { randomBytes } from 'node:crypto';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { bubblewrapProblem, createSandbox, type Sandbox } from '@temperkit/sandbox';

interface Row {
  name: string;
  value: number;
  unit: 'ms' | 'MB';
  target?: number;
}

const MB = 1e6;
const RUNS = 21;

const filesOf = (count: number, totalBytes: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`src/${i % 10}/${i}.bin`, randomBytes(totalBytes / count)]),
  );

/** The median. A sandbox that the work gives is closed outside the timing. */
async function time(name: string, work: () => Promise<unknown>, target?: number): Promise<Row> {
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const result = await work();
    times.push(performance.now() - start);
    await (result as Partial<Sandbox> | undefined)?.close?.();
  }
  return { name, value: times.sort((a, b) => a - b)[RUNS >> 1] ?? Number.NaN, unit: 'ms', target };
}

async function run(sandbox: Sandbox, command: string): Promise<void> {
  const { exitCode, stderr } = await sandbox.exec(command);
  if (exitCode !== 0) throw new Error(`${command} failed: ${stderr}`);
}

async function* virtualRows(): AsyncGenerator<Row> {
  yield time('virtual: start', () => createSandbox(), 5);
  const files = filesOf(100, MB);
  yield time('virtual: start with 100 files, 1 MB', () => createSandbox({ files }));
  const sandbox = await createSandbox({ files });
  yield time('virtual: fork 100 files, 1 MB', () => sandbox.fork(), 5);
  const start = performance.now();
  await run(sandbox, 'true');
  yield { name: "virtual: a process's first command", value: performance.now() - start, unit: 'ms' };
  yield time('virtual: ls', () => run(sandbox, 'ls'));
  yield time('virtual: node -p 1', () => run(sandbox, 'node -p 1'));
  await sandbox.close();

  // No forks: each has a megabyte of its own, and has run a command.
  const live: Sandbox[] = [];
  for (let i = 0; i < 1000; i++) live.push(await createSandbox({ files: filesOf(100, MB) }));
  await Promise.all(live.map((each, i) => run(each, `echo ${i} > id`)));
  const value = (process.resourceUsage().maxRSS * 1024) / MB;
  yield { name: 'virtual: peak memory with 1,000 live, 1 MB each', value, unit: 'MB', target: 2000 };
  await Promise.all(live.map((each) => each.close()));
}

async function* bubblewrapRows(): AsyncGenerator<Row> {
  const kind = 'bubblewrap';
  const sandbox = await createSandbox({ kind, files: filesOf(100, 10 * MB) });
  yield time('bubblewrap: snapshot 100 files, 10 MB', () => sandbox.snapshot(), 133);
  const snapshot = JSON.parse(JSON.stringify(await sandbox.snapshot()));
  yield time('bubblewrap: resume from that snapshot', () => createSandbox({ kind, snapshot }), 49);
  yield time('bubblewrap: fork', () => sandbox.fork());
  yield time('bubblewrap: ls', () => run(sandbox, 'ls'));
  yield time('bubblewrap: node -p 1', () => run(sandbox, 'node -p 1'));
  const running = sandbox.exec('sleep 60 & sleep 60');
  yield time('bubblewrap: pause and resume a running command', () => sandbox.pause().then(() => sandbox.resume()));
  await sandbox.close();
  await running;
}

const { values } = parseArgs({ options: { json: { type: 'boolean' } } });
const problem = await bubblewrapProblem();
if (problem) console.error(problem);
const results: Row[] = [];
// Bubblewrap first: a process that holds a thousand sandboxes is slower to spawn from.
for (const rows of problem ? [virtualRows()] : [bubblewrapRows(), virtualRows()]) {
  for await (const row of rows) results.push(row);
}

const isMissed = ({ value, target = Infinity }: Row) => !(value <= target);
if (values.json) console.log(JSON.stringify({ results }));
else {
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}. Medians of ${RUNS}. Snapshots hold files only.`,
  );
  for (const row of results) {
    const verdict = row.target === undefined ? '' : `${isMissed(row) ? 'MISSES' : 'within'} ${row.target}`;
    console.log(`${row.name.padEnd(50)}${row.value.toFixed(2).padStart(9)} ${row.unit}  ${verdict}`.trimEnd());
  }
}
process.exitCode = results.some(isMissed) ? 1 : 0;
