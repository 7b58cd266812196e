import { expect, test } from 'vitest';
import { showEvents } from './events.ts';
import { planLines } from './plan.ts';

test('a plan states the length of an attempt that it assumed', () => {
  const plan = {
    model: { base: 'tiny', architecture: 'llama', parameters: 1 },
    data: [],
    attemptTokens: 37,
    agents: [],
    synthesize: [],
    stages: [],
    finished: [],
    eval: { sampleTokens: 0, scoreTokens: 0, seconds: null },
    memoryBytes: null,
    diskBytes: null,
    trainSeconds: null,
    warnings: [],
  };
  expect(planLines(plan)).toContain('An attempt is taken to be 37 tokens long.');
  const agents = [{ domain: 'desk', training: 5, heldOut: 1, turns: 4 }];
  expect(planLines({ ...plan, agents }).join('\n')).toMatch(/A turn is taken to be 37 .*\ndomains.desk: .* 4 turns/);
});

test('an export is announced as under way', () => {
  const said: string[] = [];
  const show = showEvents({ say: (line) => said.push(line), show() {}, clear() {} });
  show({ type: 'export', name: 'student', directory: 'model' });
  expect(said).toEqual(['Exporting student to model']);
});
