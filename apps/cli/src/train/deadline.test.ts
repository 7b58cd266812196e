import fc from 'fast-check';
import { expect, test } from 'vitest';
import { watchPace } from './deadline.ts';

/** Plays a stage on a clock of its own, and returns where it was cut. */
function play({ steps, end, pace, decayShare, trainedTokens = 1 }) {
  let [time, cut] = [0, undefined];
  const paced = watchPace({ end, now: () => time, decayShare, closingSeconds: () => 5 }, (fewer) => {
    cut = fewer;
  });
  paced({ type: 'stage', stage: 'sft', step: 0, steps });
  let step = 0;
  while (step < steps && cut === undefined) {
    [step, time] = [step + 1, time + pace];
    paced({ type: 'step', stage: 'sft', step, steps, secondsLeft: 0, metrics: { trainedTokens } });
  }
  return { step, total: cut ?? steps };
}

test('a stage uses its time without going over, and is cut before its rate would have fallen', () => {
  const stage = fc.record({
    steps: fc.integer({ min: 1, max: 300 }),
    end: fc.integer({ min: 0, max: 400 }),
    pace: fc.constantFrom(0.25, 1, 8),
    decayShare: fc.constantFrom(0, 0.25),
  });
  const property = fc.property(stage, (given) => {
    const { step, total } = play(given);
    expect(total).toBe(Math.max(1, Math.min(given.steps, Math.floor((given.end - 5) / given.pace))));
    if (total < given.steps) expect(total - (step - 1)).toBeGreaterThanOrEqual(given.decayShare * total);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('steps that trained nothing are not taken again', () => {
  expect(play({ steps: 60, end: 25, pace: 1, decayShare: 0, trainedTokens: 0 })).toEqual({ step: 20, total: 1 });
});
