import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { taskOf } from '../agents.test-support.ts';
import { call, scriptedAgent } from '../testing/index.ts';
import { createAgentEpisode } from './episode.ts';
import { createFreezer } from './freezer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** An episode whose one tool runs two commands, each of 100 ms unpaused, and a log of what its sandbox is asked. */
function start(options = {}) {
  const log: string[] = [];
  let paused = false;
  const noting = (name: string, change?: boolean) => async () => {
    log.push(name);
    paused = change ?? paused;
  };
  const sandbox = {
    pause: noting('pause', true),
    resume: noting('resume', false),
    async exec(command) {
      if (paused) throw new Error('The sandbox is paused.');
      log.push(command);
      for (let left = 10; left > 0; left -= Number(!paused)) await new Promise((resolve) => setTimeout(resolve, 10));
    },
  };
  const world = { tools: [], sandbox, snapshot: noting('snapshot'), close: noting('close') };
  const work = (guarded) => ({
    spec: { type: 'function', function: { name: 'work', parameters: { type: 'object' } } },
    run: () => guarded.exec('first').then(() => guarded.exec('second').then(() => 'worked')),
  });
  const agent = scriptedAgent(function* () {
    yield call('work');
    return 'Done.';
  });
  const episode = createAgentEpisode({
    environment: { open: async () => world, grade: async () => [] },
    task: taskOf('Work.'),
    model: { complete: (request) => noting('think')().then(() => agent.complete(request)) },
    modules: { tools: { work: (context) => [work(context.sandbox)] } },
    config: { tools: 'work' },
    limits: { toolTimeoutMs: 500 },
    ...options,
  });
  const round = new AbortController();
  return { log, round, progress: episode.run(episode.start(), { signal: round.signal }) };
}

it('pauses the sandbox while the model thinks', async () => {
  const { log } = start();
  await vi.runAllTimersAsync();
  expect(log.join(' ')).toBe('pause think resume first second pause think resume snapshot close');
});

it('holds a running command and its deadline while frozen, and the tool then ends as if it had never stopped', async () => {
  const freezer = createFreezer();
  const { log, round, progress } = start({ freezer });
  await vi.advanceTimersByTimeAsync(50);
  round.abort();
  await freezer.freeze();
  await vi.advanceTimersByTimeAsync(5000);
  expect(log.slice(3)).toEqual(['first', 'pause']);
  await freezer.thaw();
  await vi.runAllTimersAsync();
  expect(log.slice(5)).toEqual(['resume', 'second', 'snapshot', 'close']);
  expect((await progress).state.harness.transcript.at(-1).content).toBe('worked');
});

it('starts no command while frozen, and still ends a tool that overruns once thawed', async () => {
  const freezer = createFreezer();
  await freezer.freeze();
  const { log, progress } = start({ freezer, limits: { toolTimeoutMs: 150 } });
  await vi.advanceTimersByTimeAsync(5000);
  expect(log).not.toContain('first');
  await freezer.thaw();
  await vi.runAllTimersAsync();
  expect(log).toContain('first');
  expect((await progress).result.messages.at(-2).content).toContain('stopped after 150 ms');
});
