/** What the synthesize stage will sample: a model, and tasks that no evaluation holds. */

import { deriveSeed, draw, type Environment, InputError, type Task } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { type FoundChatModel, findChatModel } from '../../chat-models/open.ts';
import type { RecipeDomain } from '../../domains/domain.ts';
import { checksOnly } from '../../judge/domain-judge.ts';
import type { Inputs } from '../shared/stage.ts';
import { sampledDomains } from './conflicts.ts';
import type { SynthesizeSettings } from './schema.ts';
import { loadSolver } from './solver.ts';
import { turnsToKeep } from './turns.ts';

export interface SynthesisSource {
  domain: RecipeDomain;
  environment: Environment;
  tasks: Task[];
  /** By task id, where SFT reads only some of an attempt's turns. */
  turns: Map<string, number>;
  /** By recipe key, all that decides what an attempt at one of them returns. */
  settings: Record<string, unknown>;
}

export interface Synthesis {
  options: SynthesizeSettings;
  model: FoundChatModel | Awaited<ReturnType<typeof loadSolver>>;
  sources: SynthesisSource[];
  /** Identifies all that is to be sampled, and how. */
  digest: string;
}

/** It adds to `warnings`. */
export async function loadSynthesis(inputs: Inputs, given: SynthesizeSettings, warnings: string[]): Promise<Synthesis> {
  const { recipe, domains, runtime, signal } = inputs;
  const { seed } = recipe;
  const options = given.model ? given : { ...given, samples: 1 };
  const model = given.model
    ? await findChatModel(given.model, { key: 'synthesize.model', runtime: () => runtime, signal })
    : await loadSolver(given.solver ?? '');
  const names = sampledDomains(options, recipe.domains);
  const sources = domains.flatMap((domain): SynthesisSource | [] => {
    const { name, environment, train, grading } = checksOnly(domain);
    if (!names.includes(name) || !environment || !train) return [];
    const allowed = train.tasks.filter(({ id }) => !train.leaked.has(id));
    if (allowed.length === 0) {
      throw new InputError(
        `synthesize: every task in domains.${name}.train is a validation or test task too, and those are never sampled. Add others.`,
      );
    }
    if (domain.judge) {
      warnings.push(
        `synthesize does not ask domains.${name}.judge, which needs a cold start. It keeps whatever passes the checks.`,
      );
    }
    const own = Object.entries(grading).filter(
      ([key]) => key !== 'budgeted' && !(domain.judge && key.startsWith('judge')),
    );
    const settings = {
      seed,
      [given.model ? 'synthesize.model' : 'synthesize.solver']: { content: digest([model.identity]) },
      ...Object.fromEntries([
        ...(['samples', 'keep', 'minReward', 'temperature', 'maxTokens'] as const).map((key) => [
          `synthesize.${key}`,
          options[key],
        ]),
        ...own.map(([key, value]) => [`domains.${name}.${key}`, value]),
      ]),
    };
    const tasks = draw(allowed, options.tasks, deriveSeed(seed, 'synthesize', name));
    return {
      domain,
      environment,
      settings,
      tasks,
      turns: turnsToKeep(allowed, options.keepTurns, `domains.${name}.train`),
    };
  });
  if (options.keepTurns !== undefined && sources.every(({ turns }) => turns.size === 0))
    throw new InputError(`synthesize.keepTurns: no train task has a column "${options.keepTurns}".`);
  const identity = sources.map(({ domain, settings, tasks, turns }) => [
    domain.name,
    settings,
    tasks.map(({ id }) => id),
    ...turns,
  ]);
  return { options, model, sources, digest: digest(identity) };
}

export function planSynthesis(synthesis: Synthesis | undefined): { domain: string; tasks: number; attempts: number }[] {
  if (!synthesis) return [];
  const { sources, options } = synthesis;
  return sources.map(({ domain, tasks: { length } }) => ({
    domain: domain.name,
    tasks: length,
    attempts: length * options.samples,
  }));
}
