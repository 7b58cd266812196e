import { messageOf } from '@temperkit/core';
import { judgeConflicts } from '../judge/conflicts.ts';
import { synthesisConflicts } from '../synthesis/conflicts.ts';
import { agentConflicts } from './agent-conflicts.ts';
import { expertChain } from './efforts.ts';
import type { Problem } from './problems.ts';
import { type DomainSettings, hasTasks, type Recipe } from './schema.ts';

const problem = (key: string, message: string): Problem => ({ path: key ? key.split('.') : [], message });

/** Settings that are each valid alone, and make no sense together. */
export function* conflictsIn(recipe: Recipe): Generator<Problem> {
  const { rl, mopd, domains, rollouts } = recipe;
  if ((rl || mopd) && !Object.values(domains).some((domain) => hasTasks(domain, 'train'))) {
    yield problem('domains', `${rl ? 'rl' : 'mopd'} needs tasks. Add a domain with a train file.`);
  }
  const { draft, sft } = recipe;
  if (
    draft &&
    !draft.data &&
    !sft?.data &&
    !recipe.synthesize &&
    !Object.values(domains).some((domain) => hasTasks(domain, 'train'))
  ) {
    yield problem('draft', 'has no prompts to sample from. Set draft.data, or add a domain with a train file.');
  }
  if (rl && rollouts.groupSize < 2) {
    yield problem('rollouts.groupSize', 'RL compares attempts within a group, so it needs 2 or more.');
  }
  if (rl?.efforts && Object.values(rl.efforts).every((effort) => !effort)) {
    yield problem('rl.efforts', 'name at least one of max, high and low, or remove the key.');
  }
  if (mopd && !rl && !mopd.teacher) yield problem('mopd', 'has no teacher. Add an rl stage, or set mopd.teacher.');
  if (mopd?.teacher && rl) yield problem('mopd.teacher', 'the RL experts are the teachers. Remove this key, or rl.');
  yield* synthesisConflicts(recipe);
  for (const [name, domain] of Object.entries(domains)) {
    yield* domainConflicts(`domains.${name}`, domain, recipe);
    yield* holdOutConflicts(`domains.${name}.holdOut`, domain);
    yield* agentConflicts(['domains', name], domain);
    yield* judgeConflicts(['domains', name], domain);
    yield* chainConflicts(name, recipe);
  }
}

function* domainConflicts(key: string, domain: DomainSettings, { rl }: Recipe): Generator<Problem> {
  const { train, validation, test, verifier, pattern, reward, holdOut, environment, generate } = domain;
  if (!train && !validation && !test && !generate)
    yield problem(key, 'has no tasks. Give it a train, validation or test file.');
  if (verifier && reward) yield problem(`${key}.reward`, 'a domain has a verifier or a reward file, not both.');
  if (
    !verifier &&
    !reward &&
    !environment &&
    !domain.judge &&
    (rl || validation || test || holdOut || domain.harness || domain.sandbox)
  ) {
    yield problem(
      key,
      'nothing grades its tasks. Set verifier (number, exact, choice or regex), or reward to a file, or name an environment or a judge.',
    );
  }
  if (verifier === 'regex' && !pattern) yield problem(`${key}.verifier`, 'the regex verifier needs a pattern key.');
  if (verifier !== 'regex' && pattern) yield problem(`${key}.pattern`, 'is read only with verifier: regex.');
  try {
    new RegExp(pattern ?? '');
  } catch (error) {
    yield problem(`${key}.pattern`, `${messageOf(error)}.`);
  }
  for (const effort of ['max', 'high', 'low'] as const) {
    if (rl && domain.multipliers?.[effort] && !rl.efforts?.[effort]) {
      yield problem(`${key}.multipliers.${effort}`, `rl.efforts has no ${effort} expert.`);
    }
  }
}

function* holdOutConflicts(key: string, domain: DomainSettings): Generator<Problem> {
  if (!domain.holdOut) return;
  const { validation = 0, test = 0 } = domain.holdOut;
  if (!domain.train) yield problem(key, 'takes its tasks from the train file, and the domain has none.');
  if (validation + test === 0) yield problem(key, 'give a share for validation or test, such as { test: 0.1 }.');
  if (validation + test >= 1)
    yield problem(key, 'the shares leave nothing to train on. Make them add up to less than 1.');
  for (const split of ['validation', 'test'] as const) {
    if (domain.holdOut[split] && domain[split])
      yield problem(`${key}.${split}`, `the domain has a ${split} file. Remove one of the two.`);
  }
}

function* chainConflicts(domain: string, recipe: Recipe): Generator<Problem> {
  let ceiling = Number.POSITIVE_INFINITY;
  for (const { effort, multiplier } of expertChain(recipe, domain)) {
    if (!effort) continue;
    const overridden = recipe.domains[domain]?.multipliers?.[effort] !== undefined;
    const key = overridden ? `domains.${domain}.multipliers.${effort}` : `rl.efforts.${effort}.multiplier`;
    const target = multiplier?.target ?? Number.POSITIVE_INFINITY;
    if (target > ceiling) {
      yield problem(key, `a lower effort cannot have a looser limit than the one before it (${ceiling}).`);
    } else if (multiplier && multiplier.start < target) {
      yield problem(`rl.efforts.${effort}.startMultiplier`, `must be at least the target multiplier (${target}).`);
    }
    ceiling = target;
  }
}
