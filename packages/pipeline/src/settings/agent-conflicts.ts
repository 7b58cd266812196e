import { type BuiltInEnvironment, ENVIRONMENTS } from '@temperkit/environments';
import type { DomainSettings } from './common.ts';
import { hint, type KeyPath, type Problem, problemsOf } from './problems.ts';

const BUILT_IN: ReadonlyMap<string, BuiltInEnvironment> = new Map(Object.entries(ENVIRONMENTS));

export const builtInNamed = (name: string | undefined): BuiltInEnvironment | undefined => BUILT_IN.get(name ?? '');

/** A built-in environment's name has no dot and no slash. */
export const isFileName = (environment: string): boolean => /[./\\]/.test(environment);

/** What makes no sense among a domain's environment, judge, sandbox and harness. */
export function* agentConflicts(domainPath: KeyPath, domain: DomainSettings): Generator<Problem> {
  const found = [
    ...environmentConflicts(domain),
    ...generateConflicts(domain),
    ...serverConflicts(domain),
    ...externalConflicts(domain),
  ];
  for (const { path, message } of found) yield { path: [...domainPath, ...path], message };
}

const problem = (message: string, ...path: KeyPath): Problem => ({ path, message });

function* environmentConflicts(domain: DomainSettings): Generator<Problem> {
  const { environment: name, options = {}, judge } = domain;
  if (!name) {
    for (const key of ['options', 'generate'] as const) {
      if (domain[key]) yield problem('is read only by an environment, and the domain names none.', key);
    }
    return;
  }
  for (const key of ['verifier', 'reward'] as const) {
    if (domain[key]) yield problem('an environment grades its own tasks. Remove one of the two.', key);
  }
  if (isFileName(name)) return;
  const builtIn = builtInNamed(name);
  if (!builtIn) {
    const advice = hint(name, [...BUILT_IN.keys()], 'The built-in ones are');
    yield problem(`there is no environment "${name}". ${advice} Name your own by its file.`, 'environment');
    return;
  }

  const issues = builtIn.settings.safeParse(options).error?.issues ?? [];
  for (const { path, message } of problemsOf(issues, options, builtIn.settings)) {
    yield problem(message, 'options', ...path);
  }
  if (builtIn.judge === 'required' && !judge) {
    yield problem(`${name} needs a judge. Set judge, such as { url: …, name: … }.`, 'environment');
  }
  if (domain.generate && !builtIn.generate) yield problem(`${name} generates no tasks. Give it files.`, 'generate');
}

function* generateConflicts(domain: DomainSettings): Generator<Problem> {
  const { generate, holdOut } = domain;
  if (!generate) return;
  const splits = (['train', 'validation', 'test'] as const).filter((split) => generate[split]);
  if (splits.length === 0) yield problem('say how many tasks, such as { train: 200, test: 50 }.', 'generate');
  for (const split of splits) {
    if (domain[split] || (split !== 'train' && holdOut?.[split])) {
      yield problem(`the domain has ${split} tasks already. Remove one of the two.`, 'generate', split);
    }
  }
}

function* externalConflicts({ harness, sandbox }: DomainSettings): Generator<Problem> {
  const commands = Object.values(harness?.external ?? {});
  if (commands.length > 0 && sandbox?.kind !== 'bubblewrap') {
    yield problem('an external agent is a real program. Set sandbox: bubblewrap.', 'harness', 'external');
  }
  if (commands.reduce((sum, { share = 0 }) => sum + share, 0) > 1 + 1e-9) {
    yield problem('the shares add up to more than 1.', 'harness', 'external');
  }
}

function* serverConflicts({ harness }: DomainSettings): Generator<Problem> {
  for (const [name, server] of Object.entries(harness?.mcp ?? {})) {
    const path = ['harness', 'mcp', name];
    if (Boolean(server.command) === Boolean(server.url)) {
      yield problem('give either a command or a url.', ...path);
      continue;
    }
    for (const key of server.url ? (['args', 'cwd', 'env'] as const) : (['tokenEnv'] as const)) {
      if (server[key]) yield problem(`is read only with a ${server.url ? 'command' : 'url'}.`, ...path, key);
    }
  }
}
