/** What earlier versions stored. If one of these fails, write a migration: the fixture stays as it is. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from '@temperkit/engine';
import { loadRecipe, readMetrics, readSummary, runRecipe } from '@temperkit/pipeline';
import { afterAll, describe, expect, test } from 'vitest';
import { findModel } from '../../apps/cli/src/options.ts';
import { ROOT, run } from '../release/workspace.ts';
import { FIXTURES, PLACEHOLDER, relocate, scoresOf } from './fixture.ts';

const runtime = createRuntime();
afterAll(() => runtime.close());

describe.each(readdirSync(FIXTURES))('%s', (name) => {
  const project = mkdtempSync(join(tmpdir(), 'temperkit-formats-'));
  relocate(join(FIXTURES, name), project, PLACEHOLDER, project);
  afterAll(() => rmSync(project, { recursive: true }));
  const resume = async (folder, onEvent) => {
    const out = join(project, folder);
    return runRecipe({ recipe: await loadRecipe(join(out, 'recipe.json')), runtime, out, onEvent });
  };

  test('checkpoints and the export give the log-probabilities that they did', async () => {
    const expected = Object.entries(JSON.parse(readFileSync(join(project, 'expected.json'), 'utf8')));
    const close = expected.map(([key, values]) => [key, values.map((value) => expect.closeTo(value, 2))]);
    expect(await scoresOf(runtime, project)).toEqual(Object.fromEntries(close));
  });

  test('a run that names no way to call tools keeps the <tool_call> blocks that it was trained on', async () => {
    const { model } = JSON.parse(readFileSync(join(project, 'finished/recipe.json'), 'utf8'));
    for (const folder of ['finished', 'finished/model']) {
      expect((await findModel({ model: join(project, folder) })).toolCalls).toBe(model.toolCalls ?? 'hermes');
    }
  });

  test('a finished run keeps its scores, trains no further, decodes with its draft head and has a report', async () => {
    const [{ evals }, events] = [await readSummary(join(project, 'finished')), []];
    expect((await resume('finished', ({ type }) => events.push(type))).evals).toEqual(evals);
    expect(events).not.toContain('step');
    const model = await runtime.open({ base: join(project, 'finished/model'), draft: { length: 2 } });
    expect((await model.sample({ prompt: [257], maxTokens: 8, seed: 0 })).drafts.drafted[0]).toBeGreaterThan(0);
    await run(
      [process.execPath, join(ROOT, 'apps/cli/dist/main.js'), 'report', 'finished', '--out', 'report.html'],
      project,
    );
    expect(readFileSync(join(project, 'report.html'), 'utf8')).toContain('cold-start');
  });

  test('a stopped run goes on from its step, and keeps its log', async () => {
    const [before, steps] = [await readMetrics(join(project, 'stopped')), []];
    const { model } = await resume(
      'stopped',
      (event) => event.type === 'step' && steps.push(`${event.stage} ${event.step}`),
    );
    expect([steps[0], model.name]).toEqual(['rl-sums-low 3', 'student']);
    expect((await readMetrics(join(project, 'stopped'))).slice(0, before.length)).toEqual(before);
  });
});
