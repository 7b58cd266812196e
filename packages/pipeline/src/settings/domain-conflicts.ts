import { messageOf } from '@temperkit/core';
import { agentConflicts } from './agent-conflicts.ts';
import type { DomainSettings } from './common.ts';
import { judgeConflicts } from './judge-conflicts.ts';
import { type Problem, problemAt } from './problems.ts';

export function* domainConflicts(name: string, domain: DomainSettings, needsRewards: boolean): Generator<Problem> {
  const key = `domains.${name}`;
  const { train, validation, test, verifier, pattern, reward, holdOut, environment, generate } = domain;
  if (!train && !validation && !test && !generate)
    yield problemAt(key, 'has no tasks. Give it a train, validation or test file.');
  if (verifier && reward) yield problemAt(`${key}.reward`, 'a domain has a verifier or a reward file, not both.');
  if (
    !verifier &&
    !reward &&
    !environment &&
    !domain.judge &&
    (needsRewards || validation || test || holdOut || domain.harness || domain.sandbox)
  ) {
    yield problemAt(
      key,
      'nothing grades its tasks. Set verifier (number, exact, choice or regex), or reward to a file, or name an environment or a judge.',
    );
  }
  if (verifier === 'regex' && !pattern) yield problemAt(`${key}.verifier`, 'the regex verifier needs a pattern key.');
  if (verifier !== 'regex' && pattern) yield problemAt(`${key}.pattern`, 'is read only with verifier: regex.');
  try {
    new RegExp(pattern ?? '');
  } catch (error) {
    yield problemAt(`${key}.pattern`, `${messageOf(error)}.`);
  }
  yield* holdOutConflicts(`${key}.holdOut`, domain);
  yield* agentConflicts(['domains', name], domain);
  yield* judgeConflicts(['domains', name], domain);
}

function* holdOutConflicts(key: string, domain: DomainSettings): Generator<Problem> {
  if (!domain.holdOut) return;
  const { validation = 0, test = 0 } = domain.holdOut;
  if (!domain.train) yield problemAt(key, 'takes its tasks from the train file, and the domain has none.');
  if (validation + test === 0) yield problemAt(key, 'give a share for validation or test, such as { test: 0.1 }.');
  if (validation + test >= 1)
    yield problemAt(key, 'the shares leave nothing to train on. Make them add up to less than 1.');
  for (const split of ['validation', 'test'] as const) {
    if (domain.holdOut[split] && domain[split])
      yield problemAt(`${key}.${split}`, `the domain has a ${split} file. Remove one of the two.`);
  }
}
