/**
 * Times the report of a run with 100,000 attempts, made by repeating those of a real run, and exits with 1 above 3 seconds.
 * `npm run bench:report -- RUN`. It needs Chromium, or CHROME_PATH.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, cp, mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { run } from '../release/workspace.ts';
import { median } from './comparison.ts';

const MAIN = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
const [ATTEMPTS, LIMIT_SECONDS, REPEATS] = [100_000, 3, 5];

/** Repeats each step's groups as a block, since copies side by side would compress to almost nothing. */
async function lengthen(folder: string): Promise<{ attempts: number; bytes: number }> {
  const logs = [];
  for (const name of await readdir(folder)) {
    const file = join(folder, name);
    logs.push({ file, lines: (await readFile(file, 'utf8')).split('\n').filter(Boolean) });
  }
  const count = logs.flatMap(({ lines }) => lines).reduce((sum, line) => sum + JSON.parse(line).attempts.length, 0);
  if (count === 0) throw new Error(`${folder} holds no attempts. Name a run with RL.`);
  const copies = Math.ceil(ATTEMPTS / count);
  let bytes = 0;
  for (const { file, lines } of logs) {
    const steps = new Map<number, string>();
    for (const line of lines) {
      const { step } = JSON.parse(line);
      steps.set(step, `${steps.get(step) ?? ''}${line}\n`);
    }
    await rm(file);
    for (const block of steps.values()) {
      await appendFile(file, block.repeat(copies));
      bytes += Buffer.byteLength(block) * copies;
    }
  }
  return { attempts: count * copies, bytes };
}

async function open(browser: Browser, url: string): Promise<void> {
  const page = await browser.newPage();
  await page.goto(url);
  await page.locator('#stages svg').first().waitFor();
  await page.locator('#attempts .group').waitFor();
  await page.close();
}

async function serveAndOpen(browser: Browser, folder: string): Promise<void> {
  const server = spawn(process.execPath, [MAIN, 'report', folder, '--port', '0', '--json']);
  const closed = once(server, 'close');
  try {
    for await (const line of createInterface({ input: server.stdout }))
      return await open(browser, JSON.parse(line).url);
    throw new Error('`temperkit report` ended without serving.');
  } finally {
    server.kill();
    await closed;
  }
}

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-report-'));
const browser = await chromium.launch({ executablePath: process.env.CHROME_PATH ?? '/usr/bin/chromium' });
try {
  const [folder, file] = [join(scratch, 'run'), join(scratch, 'report.html')];
  await cp(resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? 'runs/mini'), folder, { recursive: true });
  const { attempts, bytes } = await lengthen(join(folder, 'trajectories'));
  const writing = await secondsOf(() => run([process.execPath, MAIN, 'report', folder, '--out', file], scratch));
  const [logs, page] = [bytes, (await stat(file)).size].map((size) => (size / 1e6).toFixed(0));
  console.log(
    `${attempts} attempts in ${logs} MB of logs. A page of ${page} MB is written in ${writing.toFixed(1)} s.`,
  );

  const ways = {
    'The saved page': () => open(browser, pathToFileURL(file).href),
    'The served page, from the command on': () => serveAndOpen(browser, folder),
  };
  for (const [name, work] of Object.entries(ways)) {
    const times: number[] = [];
    for (let round = 0; round < REPEATS; round++) times.push(await secondsOf(work));
    console.log(
      `${name}: ${median(times).toFixed(2)} s, the median of ${times.map((time) => time.toFixed(2)).join(', ')}`,
    );
    if (median(times) > LIMIT_SECONDS) process.exitCode = 1;
  }
} finally {
  await browser.close();
  await rm(scratch, { recursive: true });
}
