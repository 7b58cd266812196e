import { builtInNamed } from './agent-conflicts.ts';
import type { DomainSettings } from './common.ts';
import { usesRubric } from './judge.ts';
import type { KeyPath, Problem } from './problems.ts';

const MODEL_KEYS = [
  'file',
  'name',
  'url',
  'keyEnv',
  'legacyMaxTokens',
  'checkpoint',
  'quantize',
  'template',
  'templateVariables',
];

/** Whether the environment chooses what its judge reads. Otherwise the judge reads final replies, on top of any checks. */
export function isLent({ environment, judge }: DomainSettings): boolean {
  const use = builtInNamed(environment)?.judge;
  return Boolean(environment && judge) && judge?.share === undefined && use !== 'unused';
}

/** What makes no sense in a domain's `judge`. The keys that name a chat model are checked with its paths. */
export function* judgeConflicts(domainPath: KeyPath, domain: DomainSettings): Generator<Problem> {
  const { judge, environment, verifier, reward, sandbox } = domain;
  if (!judge) return;
  const problem = (message: string, ...keys: string[]): Problem => ({
    path: [...domainPath, 'judge', ...keys],
    message,
  });
  const given = Object.entries(judge).flatMap(([key, value]) => (value === undefined ? [] : key));
  const builtIn = builtInNamed(environment);

  if (judge.grader !== undefined) {
    const other = given.find((key) => key !== 'grader');
    if (other) yield problem('is not read beside a grader file. Set it there, or name a chat model with file.', other);
    if (!environment) yield problem('a bare file is read only by an environment. For a tournament, write { file: … }.');
    if (builtIn?.judge === 'unused')
      yield problem(`${environment} is graded by rule. To add a tournament, write { file: … }.`);
    return;
  }
  if (judge.coldStart) {
    const other = given.find((key) => MODEL_KEYS.includes(key));
    if (other) yield problem('names another model than the cold start. Remove one of the two.', other);
    if (judge.maxCost !== undefined && !judge.prices) yield problem('needs prices.', 'maxCost');
  }
  if (judge.share !== undefined && !(environment ?? verifier ?? reward)) {
    yield problem('the judge gives the whole reward, since the domain has no checks. Remove this key.', 'share');
  }
  if (judge.share !== undefined && builtIn?.judge === 'required') {
    yield problem(`${environment} weighs its judge itself. Remove this key.`, 'share');
  }
  if (judge.rubric && !usesRubric(judge.protocol))
    yield problem(`the ${judge.protocol} protocol reads no rubric.`, 'rubric');
  if (isLent(domain)) {
    for (const key of ['criterion', 'inspect'] as const) {
      if (judge[key])
        yield problem('is read only with share: without it, the environment chooses what is judged.', key);
    }
  } else if (judge.inspect && !usesRubric(judge.protocol)) {
    yield problem(`the ${judge.protocol} protocol uses no tools.`, 'inspect');
  } else if (judge.inspect && !sandbox && (builtIn ? !builtIn.usesSandbox : !environment)) {
    yield problem('there is nothing to inspect. Give the domain a sandbox.', 'inspect');
  }
}
