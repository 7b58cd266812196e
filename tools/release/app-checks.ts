/** What holds of the app however it was installed. */
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '@temperkit/core';
import { expect, onTestFinished } from 'vitest';
import { ROOT, run } from './workspace.ts';

const MOST_MB = 150;
const OPTIONAL =
  /(^|node_modules\/)(@tensorflow|@modelcontextprotocol|bullmq|ioredis|openai|e2b|playwright-core|just-bash)$/;

/** Runs the installed command in the project's folder. */
type Temperkit = (args: string) => Promise<string>;

export async function expectSmall(project: string): Promise<void> {
  const megabytes = Number.parseInt(await run(['du', '-sm', 'node_modules'], project), 10);
  console.log(`node_modules takes ${megabytes} MB.`);
  expect(megabytes).toBeLessThanOrEqual(MOST_MB);
  const paths = readdirSync(join(project, 'node_modules'), { recursive: true, encoding: 'utf8' });
  expect(paths.filter((path) => OPTIONAL.test(path))).toEqual([]);
}

/** Leaves a finished run in `smoke`. */
export async function expectDefaultsToWork(project: string, temperkit: Temperkit): Promise<void> {
  expect(JSON.parse(await temperkit('doctor --json')).ok).toBe(true);
  await temperkit('run smoke --out smoke');
  await run([process.execPath, '.ci/check-smoke.mjs', join(project, 'smoke/summary.json')]);
  expect(readFileSync(join(project, 'smoke/report.html'), 'utf8')).toContain('Score against tokens');
  expect(await temperkit('chat --model smoke hello')).toMatch(/\S/);
  await temperkit('export smoke --out exported');
  expect(existsSync(join(project, 'exported/config.json'))).toBe(true);
}

/** The command that a failure ends with. */
export async function adviceOf(failing: Promise<string>): Promise<string> {
  const message = await failing.then(() => 'It succeeded.', messageOf);
  return /^.*not installed\. Run: (npm install .*)$/m.exec(message)?.[1] ?? message;
}

export const follow = (advice: string, project: string): Promise<string> =>
  run([...advice.split(' '), '--no-audit', '--no-fund', '--prefer-offline'], project);

export async function expectAdvice(project: string, temperkit: Temperkit): Promise<void> {
  const domain = { environment: 'office', generate: { train: 4 }, harness: { mcp: { notes: { command: 'node' } } } };
  writeFileSync(
    join(project, 'mcp.json'),
    JSON.stringify({ model: 'smoke/model', rl: {}, domains: { office: domain } }),
  );
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const candidates = join(ROOT, 'examples/judge/candidates.jsonl');
  const commands = {
    'run mcp.json --out refused': '@modelcontextprotocol/sdk@1',
    [`run smoke --out refused --cluster redis://${host}`]: 'bullmq@6 ioredis@5',
    [`judge rank ${candidates} --url http://${host}/v1 --model any`]: 'openai@6',
    'score --model smoke/model --tokens 1,2 --backend wasm':
      '@tensorflow/tfjs@4.22.0 @tensorflow/tfjs-core@4.22.0 @tensorflow/tfjs-backend-wasm@4.22.0',
  };
  for (const [command, packages] of Object.entries(commands)) {
    expect(await adviceOf(temperkit(command))).toBe(`npm install ${packages}`);
    expect(existsSync(join(project, 'refused')), command).toBe(false);
  }
}
