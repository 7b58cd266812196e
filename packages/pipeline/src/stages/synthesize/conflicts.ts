import { type CommonSettings, type DomainSettings, hasTasks } from '../../settings/common.ts';
import { isLent } from '../../settings/judge-conflicts.ts';
import { hint, type Problem } from '../../settings/problems.ts';
import type { SynthesizeSettings } from './schema.ts';

/** A recipe's judge ranks attempts and verifies none. Left out of a domain that relies on it, all would pass. */
function canBeSampled(domain: DomainSettings): boolean {
  const { verifier, reward, environment, judge } = domain;
  const needsRanking = isLent(domain) && judge?.grader === undefined;
  return hasTasks(domain, 'train') && Boolean(verifier ?? reward ?? environment) && !needsRanking;
}

const NEEDS = 'train tasks, and a verifier, reward or environment that needs no tournament';

/** The names of the domains whose train tasks are sampled. */
export function sampledDomains(synthesize: SynthesizeSettings, domains: CommonSettings['domains']): string[] {
  return synthesize.domains ?? Object.entries(domains).flatMap(([name, domain]) => (canBeSampled(domain) ? name : []));
}

export function* synthesisConflicts(
  synthesize: SynthesizeSettings,
  domains: CommonSettings['domains'],
): Generator<Problem> {
  const names = sampledDomains(synthesize, domains);
  if (!synthesize.model === !synthesize.solver) {
    yield { path: ['synthesize'], message: 'needs a model or a solver, and not both.' };
  }
  if (names.length === 0) {
    yield { path: ['synthesize'], message: `needs a domain with ${NEEDS}.` };
  }
  for (const [index, name] of names.entries()) {
    const [path, domain] = [['synthesize', 'domains', index], Object.hasOwn(domains, name) && domains[name]];
    if (!domain) yield { path, message: `there is no such domain. ${hint(name, Object.keys(domains), 'There are')}` };
    else if (!canBeSampled(domain)) yield { path, message: `${name} needs ${NEEDS}.` };
  }
}
