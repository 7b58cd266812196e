import { OutageError } from '@temperkit/core';
import { scriptedChatModel } from '@temperkit/core/testing';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { resultsOf, taskOf } from '../agents.test-support.ts';
import { defineEnvironment } from '../define.ts';
import { call, play, scriptedAgent } from '../testing/index.ts';
import { createAgentEpisode, runAgent } from './episode.ts';

const task = taskOf('Count to two.');

function counter(afterRaising = (_state) => {}) {
  const environment = defineEnvironment({
    setup: () => ({ count: 0 }),
    tools: (tool) => [
      tool({
        name: 'raise',
        description: 'Adds one, and gives the count before.',
        parameters: z.object({}),
        async run(_, { state }) {
          const before = state.count++;
          await afterRaising(state);
          return before;
        },
      }),
    ],
    reward: ({ state }) => state.count,
  });
  const worlds = { open: 0 };
  const open = async (...args) => {
    const world = await environment.open(...args);
    worlds.open++;
    return { ...world, close: async () => void worlds.open-- };
  };
  return { ...environment, open, worlds };
}

function* raiseOnce() {
  yield call('raise');
  return 'Done.';
}

describe('an episode', () => {
  it('resumes from JSON with its world, in a new environment and with a new model', async () => {
    const pause = new AbortController();
    const environment = counter(() => pause.abort());
    const first = createAgentEpisode({ environment, task, model: scriptedAgent(raiseOnce) });
    const paused = await first.run(first.start(), { signal: pause.signal });
    expect([paused.done, environment.worlds.open]).toEqual([false, 0]);

    const second = createAgentEpisode({ environment: counter(), task, model: scriptedAgent(raiseOnce) });
    const { result } = await second.run(JSON.parse(JSON.stringify(paused.state)));
    expect(resultsOf(result)).toEqual(['0', '1']);
    expect(await counter().grade(task, [result])).toEqual([2]);
  });

  it('refuses a state that was saved while its world was open', async () => {
    const options = { environment: counter(), task, model: scriptedAgent(raiseOnce) };
    const episode = createAgentEpisode(options);
    const { state } = await episode.step(episode.start());
    await expect(createAgentEpisode(options).run(state)).rejects.toThrow(/world is gone/);
  });

  it('gives each attempt of a group its own world', async () => {
    const environment = counter();
    const attempts = await Promise.all([1, 2, 3].map(() => play(environment, task, raiseOnce)));
    expect(attempts.map(({ reward }) => reward)).toEqual([1, 1, 1]);
    expect(environment.worlds.open).toBe(0);
  });

  it('ends ungraded in an outage, and closes the world', async () => {
    const environment = counter(() => Promise.reject(new OutageError('The store is down.')));
    const { reward, trajectory } = await play(environment, task, raiseOnce);
    expect([reward, trajectory.stopReason, environment.worlds.open]).toEqual([null, 'error', 0]);
  });

  it('closes the world when the model fails or the caller aborts', async () => {
    const stop = new AbortController();
    const environment = counter(() => stop.abort(new Error('stopped')));
    await expect(runAgent({ environment, task, model: scriptedChatModel([new Error('down')]) })).rejects.toThrow(
      'down',
    );
    const model = scriptedAgent(raiseOnce);
    await expect(runAgent({ environment, task, model, signal: stop.signal })).rejects.toThrow('stopped');
    expect(environment.worlds.open).toBe(0);
  });
});

describe('defineEnvironment', () => {
  it.each([
    ['throws', () => Promise.reject(new Error('no')), /^Error: no/],
    ['hangs', () => new Promise(() => {}), /stopped after/],
    ['stores a Set', (state) => Object.assign(state, { seen: new Set() }), /"seen" is a Set/],
  ])('keeps nothing of a call that %s', async (_, fault, why) => {
    const { reward, trajectory } = await play(counter(fault), task, raiseOnce, { limits: { toolTimeoutMs: 20 } });
    expect([reward, ...resultsOf(trajectory)]).toEqual([0, expect.stringMatching(why)]);
  });

  it('names what is wrong with a definition or a task', () => {
    const parts = { setup: () => ({}), tools: () => [], reward: () => 0 };
    expect(() => defineEnvironment({ ...parts, tools: [] })).toThrow('needs a function named "tools"');
    const setup = ({ metadata }) => z.object({ size: z.number() }).parse(metadata ?? {});
    expect(() => defineEnvironment({ ...parts, setup }).check(task)).toThrow(/Task "t" could not be set up: size/);
  });
});
