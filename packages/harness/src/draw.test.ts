import { scriptedChatModel } from '@temperkit/core/testing';
import { expect, it } from 'vitest';
import { fakeSandbox } from '../fixtures/world.ts';
import { createHarness, createHarnessPool, type HarnessPoolOptions, MODULE_KINDS, MODULES, PRESETS } from './index.ts';

const groups = Array.from({ length: 600 }, (_, index) => index);
const holdOut = ['hermes', { tools: 'codex', context: 'window' }];
const pool = createHarnessPool({ seed: 1, holdOut });

it('depends on the seed and the key, and not on the order of draws', () => {
  const drawn = groups.map((step) => pool.draw(step, 'task'));
  const again = createHarnessPool({ seed: 1, holdOut });
  expect(groups.toReversed().map((step) => again.draw(step, 'task'))).toEqual(drawn.toReversed());
  expect(createHarnessPool({ seed: 2, holdOut }).draw(0, 'task')).not.toEqual(drawn[0]);
  expect(JSON.parse(JSON.stringify(drawn))).toEqual(drawn);
  for (const kind of MODULE_KINDS) {
    expect(new Set(drawn.map((config) => config[kind]))).toEqual(new Set(Object.keys(MODULES[kind])));
  }
});

it('keeps held-out combinations and training apart', () => {
  const isHeldOut = (config: (typeof pool.training)[number]): boolean =>
    (config.tools === 'codex' && config.context === 'window') ||
    MODULE_KINDS.every((kind) => config[kind] === PRESETS.hermes[kind]);
  expect(pool.heldOut).toContainEqual(PRESETS.hermes);
  expect(pool.training.some(isHeldOut)).toBe(false);
  expect(groups.some((key) => isHeldOut(pool.draw(key)))).toBe(false);
  expect(groups.every((key) => isHeldOut(pool.drawHeldOut(key)))).toBe(true);
});

it('draws from a list of presets, or from some variants', () => {
  const presets = createHarnessPool({ seed: 0, from: ['codex', 'hermes'], holdOut: ['hermes'] });
  expect([presets.draw(0), presets.drawHeldOut(0)]).toEqual([PRESETS.codex, PRESETS.hermes]);
  const some = createHarnessPool({ seed: 0, from: { context: ['keep'] } });
  expect(some.training.every(({ context }) => context === 'keep')).toBe(true);
  expect(() => some.drawHeldOut(0)).toThrow('No combination is held out');
});

it.each<[Omit<HarnessPoolOptions, 'seed'>, string]>([
  [{ from: { tools: [] } }, 'allows no combination'],
  [{ from: { tools: ['codx'] } }, 'no tools module named "codx"'],
  [{ from: ['codex'], holdOut: ['hermes'] }, 'fits nothing'],
  [{ from: ['codex'], holdOut: ['codex'] }, 'leaves no combination'],
])('refuses %j', (options, message) => {
  expect(() => createHarnessPool({ seed: 0, ...options })).toThrow(message);
});

it('gives combinations that run, with or without a sandbox', async () => {
  const skills = [{ name: 'tidy', description: 'Tidies.', instructions: 'Tidy up.' }];
  for (const key of groups.slice(0, 60)) {
    const sandbox = key % 2 ? fakeSandbox() : undefined;
    const harness = createHarness({ model: scriptedChatModel(['done']), config: pool.draw(key), sandbox, skills });
    const { stopReason, messages } = await harness.run('task');
    expect([stopReason, messages[0]?.content]).toEqual(['stop', expect.stringContaining('- tidy: Tidies.')]);
  }
});
