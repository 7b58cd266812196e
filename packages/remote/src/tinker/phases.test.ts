import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPhases } from './phases.ts';

test('in any order of arrivals, endings and failures, phases never overlap and all work runs', async () => {
  const jobs = fc.array(fc.record({ phase: fc.constantFrom('a', 'b', 'c'), fails: fc.boolean() }));
  const holds = async (scheduler, given) => {
    const [inPhase, running, company] = [createPhases(), new Set(), []];
    const run = async (job) => {
      await scheduler.schedule(Promise.resolve());
      return inPhase(job.phase, async () => {
        company.push(new Set([...running.add(job)].map(({ phase }) => phase)).size);
        await scheduler.schedule(Promise.resolve());
        running.delete(job);
        if (job.fails) throw new Error('failed');
      });
    };
    await scheduler.waitFor(Promise.allSettled(given.map(run)));
    expect(company).toEqual(given.map(() => 1));
  };
  await fc.assert(fc.asyncProperty(fc.scheduler(), jobs, holds), { seed: 1, numRuns: 50 });
});
