/** However a user's code fails, and wherever, the run ends, names the task, and resumes with every finished step. */

import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ALL_STEPS, atStep, createFaults, never, SHORT_DEADLINE } from './testing/faults.ts';
import { outcomeOf } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';

const scratch = scratchFolder(afterAll);

function amid(activity, after = () => true) {
  let isArmed = false;
  return (event) => {
    isArmed ||= after(event);
    return isArmed && event.type === 'progress' && event.activity === activity;
  };
}

describe('a reward', () => {
  const unbroken = {};
  beforeAll(async () => {
    const { out, run, withReward } = await createFaults(scratch);
    Object.assign(unbroken, await run(withReward()), await outcomeOf(out));
  });

  describe.each([
    ['at λ = 1', [], {}],
    ['at λ = 0.75', ['rollouts.lambda=0.75'], {}],
    ['on workers', [], { onWorkers: true }],
    ['on workers that train whole experts', [], { onWorkers: true, spreadExperts: true }],
  ])('%s', (_, own, options) => {
    it.each([
      ['hangs', never, 'did not return within 0.2 s'],
      ['throws once', () => Promise.reject(new Error('a one-off')), 'a one-off'],
      ['rejects in the background', () => void Promise.reject(new Error('no logs')), 'nothing awaited: Error: no logs'],
      ['throws from a timer', () => new Promise(() => setTimeout(JSON.parse, 0, '{')), 'uncaught error: SyntaxError'],
      ['hangs as the run is stopped', (controller) => controller.abort(new Error('SIGTERM')) ?? never(), 'SIGTERM'],
    ])('that %s ends the run in every phase, and no step is taken twice', async (name, fault, cause) => {
      const { out, run, runInto, withReward } = await createFaults(scratch);
      const set = withReward(...own, ...(name === 'hangs' ? [SHORT_DEADLINE] : []));
      const steps = [];
      for (const isDue of [
        amid('budgets'),
        amid('validation', atStep(2)),
        atStep(3),
        atStep(1, 'mopd'),
        amid('eval'),
      ]) {
        const { error, task, ...stopped } = await runInto('reward', fault, isDue, set, options);
        expect(error?.message).toContain(cause);
        if (cause !== 'SIGTERM') expect(error.message).toContain(`task "${task}"`);
        steps.push(...stopped.steps);
      }
      const last = await run(withReward(...own), options);
      expect([last.error, [...steps, ...last.steps]]).toEqual([undefined, unbroken.steps]);
      if (own.length > 0) return;
      const { weights, trajectories, summary } = await outcomeOf(out);
      expect(unbroken).toMatchObject({ weights, trajectories, summary: { evals: summary.evals } });
    });
  });
});

describe.each([
  ['at λ = 1', [], {}],
  ['at λ = 0.75', ['rollouts.lambda=0.75', 'rollouts.maxRounds=2'], {}],
  ['on workers', [], { onWorkers: true }],
])('an environment %s', (_, own, options) => {
  it.each(['open', 'snapshot', 'close', 'grade'])('whose %s hangs or throws is named, and resumes', async (hook) => {
    const { run, runInto, withWorlds } = await createFaults(scratch);
    const hung = await runInto(hook, never, atStep(1), withWorlds(...own, SHORT_DEADLINE), options);
    expect(hung.error.message).toContain(`task "${hung.task}" did not return`);
    const fail = () => Promise.reject(new Error('ECONNRESET'));
    const thrown = await runInto(hook, fail, ({ type }) => type === 'step', withWorlds(...own), options);
    // An attempt from a checkpoint begins again in place of failing.
    expect(`${thrown.error?.message ?? thrown.warnings}`).toMatch(new RegExp(`task ${thrown.task} .*ECONNRESET`));
    const last = await run(withWorlds(...own), options);
    expect([last.error, [hung, thrown, last].flatMap(({ steps }) => steps)]).toEqual([undefined, ALL_STEPS]);
  });
});
