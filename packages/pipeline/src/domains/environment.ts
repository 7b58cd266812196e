/** The environment that a domain names: a built-in one, or the default export of a user's file. */
import { type Environment, InputError, type Json, messageOf, type Task } from '@temperkit/core';
import { type BuiltInEnvironment, isJudge, type Judge, membersOf, rate } from '@temperkit/environments';
import { guardModel } from '@temperkit/reward-judge';
import type { Domain } from '@temperkit/rollouts';
import type { SandboxSettings } from '@temperkit/sandbox';
import { z } from 'zod';
import type { TaskSource } from '../data/task-files.ts';
import type { DomainJudge } from '../judge/domain-judge.ts';
import { builtInNamed } from '../settings/agent-conflicts.ts';
import type { DomainSettings } from '../settings/common.ts';
import { isLent } from '../settings/judge-conflicts.ts';
import { isRecord } from '../settings/problems.ts';
import { callIn, contentOf, importUserModule } from '../settings/user-module.ts';

/** What an environment file's default export is given, if it is a function. */
export interface EnvironmentContext {
  options: { readonly [key: string]: Json };
  judge: Judge | undefined;
  sandbox: SandboxSettings | undefined;
}

export interface EnvironmentSource extends TaskSource {
  /** What to call it in a message. */
  name: string;
  /** By key of the domain, what decides its worlds and its rewards. */
  settings: Record<string, unknown>;
}

const isEnvironment = (value: unknown): value is Environment => isRecord(value) && typeof value.grade === 'function';

/** A file's chat model has no settings in the recipe, so these are wide. */
const CALL_LIMITS = { concurrency: 256, timeoutMs: 600_000 };

async function loadGraderFile(file: string): Promise<Judge> {
  const { default: judge } = await importUserModule(file);
  if (isJudge(judge)) return typeof judge === 'function' ? judge : guardModel(judge, CALL_LIMITS);
  throw new InputError(
    `${file} exports no judge. Its default export must be a chat model, such as fromOpenAI(client, { model }), ` +
      'or a function that scores a group.',
  );
}

const tasksSchema = z.array(
  z.object({
    id: z.string().min(1),
    messages: z.array(z.looseObject({ role: z.string(), content: z.string() })).min(1),
    answer: z.string().optional(),
    metadata: z.record(z.string(), z.json()).optional(),
  }),
);

function checkTasks(file: string, tasks: unknown): Task[] {
  const { data, error } = tasksSchema.min(1).safeParse(tasks);
  if (data && new Set(data.map(({ id }) => id)).size === data.length) return tasks as Task[];
  const cause = error ? z.prettifyError(error).replace(/\s+/g, ' ').slice(0, 200) : 'two have the same id';
  throw new InputError(`${file}: generate must return tasks, each { id, messages, answer?, metadata? } (${cause}).`);
}

async function loadOwn(file: string, domain: DomainSettings, context: EnvironmentContext): Promise<EnvironmentSource> {
  const { default: given, generate } = await importUserModule(file);
  const isFactory = typeof given === 'function';
  const environment = isFactory ? await callIn(file, 'its default export', () => given(context)) : given;
  if (!isEnvironment(environment)) {
    throw new InputError(
      `${file} exports no environment. Write "export default defineEnvironment({ … })", or a function that returns one.`,
    );
  }
  const unread = domain.options ? 'options' : context.judge && 'judge';
  if (unread && !isFactory) {
    const otherwise =
      unread === 'judge' && !domain.judge?.grader ? ', or set judge.share to have replies judged on top' : '';
    throw new InputError(
      `${file} cannot read the domain's ${unread}. Export ({ ${unread} }) => an environment${otherwise}.`,
    );
  }
  return {
    name: file,
    environment,
    settings: { environment: await contentOf(file), options: domain.options },
    async generate(request) {
      if (typeof generate !== 'function') {
        throw new InputError(`${file} generates no tasks. Export generate({ count, seed }), or give the domain files.`);
      }
      return checkTasks(file, await callIn(file, 'generate', () => generate(request)));
    },
  };
}

async function loadBuiltIn(
  name: string,
  builtIn: BuiltInEnvironment,
  { options, ...context }: EnvironmentContext,
  onJudgeError: (error: unknown) => void,
  onUngraded: (reason: string) => void,
): Promise<EnvironmentSource> {
  const environment = await builtIn.create(options, { ...context, onJudgeError, onUngraded });
  // A folder is known by what was read from it, so it may be moved.
  const others = Object.entries(options).filter(([key]) => !builtIn.paths.includes(key));
  const folders = builtIn.paths.map((key) => [key, options[key] && { content: environment.fingerprint }] as const);
  const keyed = [...others, ...folders].map(([key, value]) => [`options.${key}`, value]);
  return {
    name: `The ${name} environment`,
    environment,
    cluster: builtIn.cluster,
    readTasks: builtIn.readTasks,
    settings: { environment: name, ...Object.fromEntries(keyed) },
    generate: async (request) =>
      builtIn.generate?.({ ...request, judged: context.judge !== undefined, settings: options }) ?? [],
  };
}

/** Gives `grade` the judge of a file, in the form in which it would be given the run's own. */
function withFileJudge(environment: Environment, options: Parameters<typeof rate>[1]): Environment {
  return {
    ...membersOf(environment),
    grade: (task, attempts, context) =>
      environment.grade(task, attempts, {
        ...context,
        judge: (request) => rate({ signal: context?.signal, ...request }, options),
      }),
  };
}

/** `outages` is told why a judge left an attempt ungraded. */
export async function loadEnvironment(
  domain: DomainSettings,
  outages: Domain['outages'],
  managed: DomainJudge | undefined,
): Promise<EnvironmentSource | undefined> {
  const { environment: name, options = {}, sandbox } = domain;
  if (!name) return undefined;
  const file = domain.judge?.grader;
  const lent = isLent(domain) ? managed?.lender.judge : undefined;
  const context = { options, sandbox, judge: file ? await loadGraderFile(file) : lent };
  const builtIn = builtInNamed(name);
  const onJudgeError = (error: unknown): void => outages.note(`the judge failed: ${messageOf(error)}`);
  const source = await (builtIn
    ? loadBuiltIn(name, builtIn, context, onJudgeError, outages.note)
    : loadOwn(name, domain, context));
  const { judge } = context;
  const environment = file && judge ? withFileJudge(source.environment, { judge, onJudgeError }) : source.environment;
  return { ...source, environment, settings: { ...source.settings, judge: file && (await contentOf(file)) } };
}
