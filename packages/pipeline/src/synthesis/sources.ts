/** What the synthesize stage will sample: a model, and tasks that no evaluation holds. */
import { deriveSeed, type Environment, InputError, type Runtime, type Task } from '@temperkit/core';
import { type FoundChatModel, findChatModel } from '../chat-models/open.ts';
import { digest } from '../digest.ts';
import type { Domain, DomainSource } from '../inputs/domain.ts';
import { questionKey } from '../inputs/doubts.ts';
import { readTaskFiles } from '../inputs/task-files.ts';
import type { Recipe } from '../recipe/schema.ts';
import { draw } from '../rollouts/order.ts';
import { sampledDomains } from './conflicts.ts';
import type { SynthesizeSettings } from './schema.ts';

export interface SynthesisSource {
  domain: Domain;
  environment: Environment;
  tasks: Task[];
  /** By recipe key, all that decides what an attempt at one of them gives. */
  settings: Record<string, unknown>;
}

export interface Synthesis {
  options: SynthesizeSettings;
  model: FoundChatModel;
  sources: SynthesisSource[];
  /** Identifies all that is to be sampled, and how. */
  digest: string;
}

const EVALUATION = ['validation', 'test'] as const;

/** Of every domain, whichever split this run evaluates on: a later run of the folder may ask for the other. */
async function evaluationTasks(sources: readonly DomainSource[], signal: AbortSignal | undefined): Promise<Task[]> {
  const tasks: Task[][] = [];
  for (const { name, settings, source } of sources) {
    const files = await readTaskFiles(name, settings, EVALUATION, signal, source);
    tasks.push(...EVALUATION.map((split) => files[split]?.tasks ?? []));
  }
  return tasks.flat();
}

/** A prompt identifies a task, unless an environment asks it in several worlds and there is no answer to give away. */
function apartFrom(evaluation: readonly Task[], { settings, train }: Domain): Task[] {
  const tasks = train?.tasks ?? [];
  const questionOf = ({ messages }: Task): string => questionKey(messages);
  const worldOf = (task: Task): string => digest([questionOf(task), task.metadata]);
  const [questions, worlds] = [new Set(evaluation.map(questionOf)), new Set(evaluation.map(worldOf))];
  const firstWorlds = new Map(tasks.map((task) => [questionOf(task), worldOf(task)]));
  const shared = new Set(tasks.filter((task) => firstWorlds.get(questionOf(task)) !== worldOf(task)).map(questionOf));
  return tasks.filter((task) => {
    const isInItsWorld = settings.environment && task.answer === undefined && shared.has(questionOf(task));
    return isInItsWorld ? !worlds.has(worldOf(task)) : !questions.has(questionOf(task));
  });
}

export async function loadSynthesis(
  recipe: Recipe,
  { sources: read, domains }: { sources: readonly DomainSource[]; domains: readonly Domain[] },
  { runtime, signal, warnings }: { runtime: Runtime; signal: AbortSignal | undefined; warnings: string[] },
): Promise<Synthesis | undefined> {
  const { synthesize: options, seed } = recipe;
  if (!options) return undefined;
  const model = await findChatModel(options.model, { key: 'synthesize.model', runtime: () => runtime, signal });
  const evaluation = await evaluationTasks(read, signal);
  const names = sampledDomains(recipe);
  const sources = domains.flatMap((domain): SynthesisSource | [] => {
    const { name, environment, train, grading } = domain;
    if (!names.includes(name) || !environment || !train) return [];
    const allowed = apartFrom(evaluation, domain);
    const held = train.tasks.length - allowed.length;
    const problem = `synthesize: ${held} of the ${train.tasks.length} tasks in domains.${name}.train are validation or test tasks too`;
    if (allowed.length === 0) throw new InputError(`${problem}, and those are never sampled. Add others.`);
    if (held > 0) warnings.push(`${problem}, and are not sampled.`);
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
      'synthesize.model': { content: digest([model.identity]) },
      ...Object.fromEntries([
        ...(['samples', 'keep', 'minReward', 'temperature', 'maxTokens'] as const).map((key) => [
          `synthesize.${key}`,
          options[key],
        ]),
        ...own.map(([key, value]) => [`domains.${name}.${key}`, value]),
      ]),
    };
    return { domain, environment, settings, tasks: draw(allowed, options.tasks, deriveSeed(seed, 'synthesize', name)) };
  });
  const identity = sources.map(({ domain, settings, tasks }) => [domain.name, settings, tasks.map(({ id }) => id)]);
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
