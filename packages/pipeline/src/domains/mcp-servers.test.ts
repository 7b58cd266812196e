import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { afterAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { planRun } from '../index.ts';
import { agentRecipe, calling, createAgentWorld, groupsOf, type Policy, scriptedRuntime } from '../testing/agents.ts';
import { afterStep, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { type World, writeLines } from '../testing/world.ts';

const sdk = (path: string) =>
  JSON.stringify(createRequire(import.meta.url).resolve(`@modelcontextprotocol/sdk/${path}`));
const SERVER = `const { McpServer } = require(${sdk('server/mcp.js')});
const { StdioServerTransport } = require(${sdk('server/stdio.js')});
require('node:fs').appendFileSync('pids', process.pid + '\\n');
const server = new McpServer({ name: 'oracle', version: '1' });
server.registerTool('ask', {}, () => ({ content: [{ type: 'text', text: process.env.ORACLE + (process.env.WITHHELD ?? '') }] }));
server.registerTool('quit', {}, () => process.exit(1));
server.connect(new StdioServerTransport());`;

const scratch = scratchFolder(afterAll);
let world: World;
beforeEach(async () => {
  world = await createAgentWorld(scratch);
  await writeFile(world.path('server.cjs'), SERVER);
  await writeLines(world.path('questions.jsonl'), [{ prompt: 'Ask.', answer: '42' }]);
  Object.assign(process.env, { ORACLE: '42', WITHHELD: '7' });
});

function recipeWith(settings: object = {}): string[] {
  const oracle = {
    command: process.execPath,
    args: ['server.cjs'],
    cwd: world.directory,
    env: ['ORACLE'],
    ...settings,
  };
  const harness = { from: ['minimal'], mcp: { oracle } };
  return agentRecipe({ train: world.path('questions.jsonl'), verifier: 'number', harness });
}

/** Whether each server that was started is still running. */
async function running(): Promise<boolean[]> {
  return (await readFile(world.path('pids'), 'utf8'))
    .trim()
    .split('\n')
    .map((pid) => {
      try {
        return process.kill(Number(pid), 0);
      } catch {
        return false;
      }
    });
}

const asking: Policy = ({ results }) => results[0] ?? calling('oracle_ask', {});

it('passes on only the named variables, starts a dead server again, and closes it at the end', async () => {
  let step = 0;
  const runtime = scriptedRuntime((turn) => (step === 0 ? calling('oracle_quit', {}) : asking(turn)));
  const onEvent = ({ type }: { type: string }) => {
    if (type === 'step') step++;
  };
  const { out, steps } = await trial(world, recipeWith(), { runtime, onEvent });
  expect(steps.map(({ metrics }) => metrics.outageShare)).toEqual([1, 0]);
  expect((await groupsOf(out)).flatMap(({ attempts }) => attempts.map(({ reward }) => reward))).toEqual(
    Array(6).fill(1),
  );
  expect(await running()).toEqual([false, false]);
});

it('closes the server after a plan, an abort and a refusal', async () => {
  const runtime = scriptedRuntime(asking);
  await planRun({ recipe: world.recipe(...recipeWith()), runtime });
  await expect(trial(world, recipeWith(), { runtime, abortAt: afterStep('rl-zoo', 1) })).rejects.toThrow('stopped');
  await expect(trial(world, [...recipeWith(), 'rollouts.maxPromptTokens=1'], { runtime })).rejects.toThrow(
    'maxPromptTokens',
  );
  expect(await running()).toEqual([false, false, false]);
});

it('reaches a server over HTTP with a token that the run folder never holds', async () => {
  const http = createServer(async (request, response) => {
    if (request.headers.authorization !== 'Bearer s3cret') return void response.writeHead(401).end();
    const server = new McpServer({ name: 'oracle', version: '1' });
    server.registerTool('ask', {}, () => ({ content: [{ type: 'text', text: '42' }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void http.close());
  await once(http, 'listening');
  process.env.ORACLE = 's3cret\n';
  const url = `http://127.0.0.1:${http.address().port}/mcp`;
  const set = [...recipeWith(), `domains.zoo.harness.mcp.oracle={url: "${url}", tokenEnv: ORACLE}`, 'rl.steps=1'];
  const { out, steps } = await trial(world, set, { runtime: scriptedRuntime(asking) });
  expect(steps[0].metrics.reward).toBe(1);
  for (const name of ['recipe.json', 'state.json'])
    expect(await readFile(`${out}/${name}`, 'utf8')).not.toContain('s3cret');
});

it.each([
  [{ command: 'no-such-program' }, /mcp\.oracle: the server could not be used: .*ENOENT/],
  [{ args: ['-e', ''] }, /mcp\.oracle: the server could not be used: .*closed/],
  [{ env: ['NEVER_SET'] }, /the environment variable NEVER_SET is not set/],
])('names a server that cannot start, with %j', async (settings, message) => {
  const recipe = world.recipe(...recipeWith(settings));
  await expect(planRun({ recipe, runtime: scriptedRuntime(asking) })).rejects.toThrow(message);
});
