import { randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Runtime } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import type { Recipe } from '../recipe/schema.ts';
import type { RunEvent } from '../results/events.ts';
import { deferring } from '../run/inputs.ts';
import { runRecipe } from '../run/run.ts';
import { loadStages } from '../run/stages.ts';
import { createTableRuntime, TABLE_FILE } from './table-runtime.ts';
import { linesOf, type World } from './world.ts';

export interface TrialOptions {
  out?: string;
  runtime?: Runtime;
  redo?: string | string[];
  /** The run is aborted at the first event that passes this test. */
  abortAt?(event: RunEvent): boolean;
  onEvent?(event: RunEvent): void;
  /** For a test that aborts at some other moment. */
  controller?: AbortController;
}

/** Runs the short recipe with overrides, by default in a new folder and without the final evaluation. */
export async function trial(world: World, set: readonly string[], options: TrialOptions = {}) {
  const { out = world.path(randomUUID()), runtime = createTableRuntime(), redo, abortAt, onEvent } = options;
  const { controller = new AbortController() } = options;
  const events: RunEvent[] = [];
  const summary = await runRecipe({
    recipe: world.recipe('eval.split=none', ...set),
    runtime,
    out,
    redo,
    signal: controller.signal,
    onEvent(event) {
      events.push(event);
      onEvent?.(event);
      if (abortAt?.(event)) controller.abort(new Error('stopped by the test'));
    },
  });
  const warnings = events.flatMap((event) => (event.type === 'warning' ? [event.message] : []));
  return { out, summary, warnings, steps: events.filter((event) => event.type === 'step') };
}

export const afterStep = (stage: string, step: number) => (event: RunEvent) =>
  event.type === 'step' && event.stage === stage && event.step === step;

/** All in a finished run's folder that must not depend on how often it was interrupted. */
export async function outcomeOf(out: string) {
  const timeless = (key: string, value: unknown) => (/seconds$/i.test(key) ? undefined : value);
  const names = (await readdir(out, { recursive: true })).map((name) => name.replace(/tfevents\.\d+/, '')).sort();
  const logs = names.filter((name) => /^trajectories.*jsonl$/.test(name));
  const measured = names.filter((name) => /^(evals|budgets).*jsonl$/.test(name));
  return {
    names,
    weights: digest([(await readFile(join(out, 'model', TABLE_FILE))).toString('base64')]),
    metrics: JSON.parse(JSON.stringify(await linesOf(join(out, 'metrics.jsonl')), timeless)),
    trajectories: await Promise.all(logs.map(async (name) => digest(await linesOf(join(out, name))))),
    measuredTasks: await Promise.all(measured.map(async (name) => (await linesOf(join(out, name))).length)),
    summary: JSON.parse(await readFile(join(out, 'summary.json'), 'utf8'), timeless),
  };
}

/** A recipe as it is loaded, before anything runs. */
export const loaded = (recipe: Recipe) =>
  deferring((defer) => loadStages(recipe, { runtime: createTableRuntime(), signal: undefined, emit() {}, defer }));
